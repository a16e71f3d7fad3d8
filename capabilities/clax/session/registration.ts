import type { ClaxHome } from "../discovery/home.ts";
import { type ClaxError, hasErrorCode } from "../transport/errors.ts";
import type { Endpoint } from "../transport/http.ts";
import { type ClaxSession, type ServerBinding, sendRequest, sessionRoute } from "../transport/request.ts";
import { parseResponseBody } from "../transport/responses.ts";
import { encodeHeader } from "./attribution.ts";
import { CredentialFile } from "./credential-file.ts";
import { captureGitState } from "./git-state.ts";
import { findRepository } from "./repository.ts";

/** Identifies the Pi session in a registration request. */
export interface PiSessionIdentity {
  cwd: string;
  id: string;
  transcript?: string;
}

export const endSessionTimeoutMs = 3_000;

export const isUnknownSessionError = (error: unknown): error is ClaxError =>
  hasErrorCode(error, "unknown_session", "invalid_session_proof");

/** Begins and ends the Clax sessions of one Pi session. */
export class Registration {
  readonly credentials: CredentialFile;
  readonly #identity: PiSessionIdentity;

  constructor(home: ClaxHome, identity: PiSessionIdentity) {
    this.#identity = identity;
    this.credentials = new CredentialFile(home, identity.id);
  }

  /** A remote Clax resumes a session only with its secret, so `previous` and the saved session are tried first. */
  async beginSession(endpoint: Endpoint, previous?: ClaxSession): Promise<ClaxSession> {
    if (endpoint.kind !== "remote") return this.#register({ endpoint });
    const saved = this.credentials.read();
    const candidates = [previous, saved?.secret === previous?.secret ? undefined : saved];
    for (const session of candidates.filter((candidate) => candidate?.secret)) {
      try {
        return this.credentials.save(await this.#register({ endpoint, session }));
      } catch (error) {
        if (!isUnknownSessionError(error)) throw error;
      }
    }
    return this.credentials.save(await this.#register({ endpoint }));
  }

  async endSession(binding: ServerBinding): Promise<void> {
    if (binding.session?.secret) this.credentials.remove(binding.session);
    await sendRequest(binding, "PATCH", sessionRoute, { body: { ended: true }, timeoutMs: endSessionTimeoutMs }).catch(
      (error: unknown) => {
        if (!isUnknownSessionError(error)) throw error;
      },
    );
  }

  async #register(binding: ServerBinding): Promise<ClaxSession> {
    const { cwd, id, transcript } = this.#identity;
    const { repo, branch } = findRepository(cwd) ?? {};
    const body = {
      harness: "pi",
      harness_session_id: id,
      cwd,
      pid: process.pid,
      parent_pid: process.ppid,
      transcript_path: transcript,
      repo,
      branch,
    };
    const headers = binding.endpoint.kind === "embedded" ? {} : encodeHeader("x-clax-git", await captureGitState(cwd));
    const response = parseResponseBody(await sendRequest(binding, "POST", "/api/sessions", { body, headers }), [
      "session",
    ]);
    const previousSecret = response.session.id === binding.session?.id ? binding.session.secret : undefined;
    return { id: response.session.id, secret: response.session_secret ?? previousSecret };
  }
}
