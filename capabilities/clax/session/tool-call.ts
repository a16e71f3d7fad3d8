import type { ToolContext } from "@cratis/pi";
import type { HttpResponse } from "../transport/http.ts";
import { sessionRoute } from "../transport/request.ts";
import { createCallRecord, encodeHeader } from "./attribution.ts";
import type { ClaxOptions, PiClient } from "./client.ts";
import { captureGitState } from "./git-state.ts";
import { type CallOptions, Requester } from "./requester.ts";

export interface ImagePart {
  type: "image";
  mimeType: string;
  data: string;
}

/** One tool call. Its requests carry the call's record in the `x-clax-call` header. */
export class ToolCall extends Requester<PiClient> {
  /** Appended to the result, after its JSON. */
  readonly images: ImagePart[] = [];
  /** Stored with the result in Pi's session. */
  readonly details: Record<string, unknown> = {};
  readonly context: ToolContext<ClaxOptions>;
  readonly #callRecord: object;
  #gitState: Promise<object> | undefined;

  constructor(client: PiClient, context: ToolContext<ClaxOptions>, args: object) {
    super(client, { start: "any", signal: context.signal, progress: context.progress });
    this.context = context;
    this.#callRecord = createCallRecord(context.call, args);
  }

  override async send(method: string, route: string, options: CallOptions = {}): Promise<HttpResponse> {
    const headers = { ...options.headers, ...encodeHeader("x-clax-call", this.#callRecord) };
    // The embedded server has no audit trail, so the Git state is not captured for it.
    if (method !== "GET" && !options.skipsGitState && (await this.connect()).endpoint.kind !== "embedded") {
      this.#gitState ??= captureGitState(this.context.cwd);
      Object.assign(headers, encodeHeader("x-clax-git", await this.#gitState));
    }
    return super.send(method, route, { ...options, headers });
  }

  /** Adds the finished call to the audit trail, in the background. */
  reportOutcome(outcome: "ok" | "error"): void {
    const { connection, registration } = this.client;
    const kind = connection.current?.endpoint.kind;
    if (kind === "embedded") return;
    const completion = { ended_at: new Date().toISOString(), outcome, artifact_id: this.firstArtifactId };
    void connection.postInBackground(`${sessionRoute}/tool-calls`, { ...this.#callRecord, ...completion });
    if (kind === "remote") registration.credentials.touch();
  }
}
