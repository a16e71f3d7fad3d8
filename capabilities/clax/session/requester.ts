import { throwClaxError } from "../transport/errors.ts";
import type { HttpResponse } from "../transport/http.ts";
import type { RequestOptions, ServerBinding } from "../transport/request.ts";
import { parseResponseBody, type ResponseBody, type ResponseFields } from "../transport/responses.ts";
import type { Client } from "./client.ts";
import type { ConnectOptions } from "./connection.ts";

export interface CallOptions extends RequestOptions {
  /** Omits the `x-clax-git` header, for a request that changes none of the user's content. */
  skipsGitState?: boolean;
}

/** Sends the requests of one command or tool call. `connectOptions` sets the start mode and the abort signal. */
export class Requester<ClientType extends Client = Client> {
  /** The ID of the first local artifact that the arguments resolved to. */
  firstArtifactId: string | undefined;
  readonly client: ClientType;
  readonly connectOptions: ConnectOptions;

  constructor(client: ClientType, connectOptions: ConnectOptions) {
    this.client = client;
    this.connectOptions = connectOptions;
  }

  connect(): Promise<ServerBinding> {
    return this.client.connection.connect(this.connectOptions);
  }

  send(method: string, route: string, options: CallOptions = {}): Promise<HttpResponse> {
    return this.client.connection.request(method, route, { ...this.connectOptions, ...options });
  }

  /** Returns the JSON response body. Throws `bad_response` if one of `requiredFields` is missing. */
  async request<Needed extends keyof ResponseFields = never>(
    method: string,
    route: string,
    options: CallOptions & { requiredFields?: Needed[] } = {},
  ): Promise<ResponseBody<Needed>> {
    return parseResponseBody(await this.send(method, route, options), options.requiredFields);
  }

  /** Returns the browser URL for `path`. Requires an earlier connection, which determines the origin. */
  resolveUrl(path = ""): string {
    const binding =
      this.client.connection.current ??
      throwClaxError("internal", `Cannot resolve the URL of "${path}" before a Clax server is connected.`);
    return binding.endpoint.browserUrl + path;
  }

  /** Returns the fields that identify artifact `id` in a tool result. */
  describePage(id: string): { artifact_id: string; url: string } {
    return { artifact_id: id, url: this.resolveUrl(`/a/${id}`) };
  }
}
