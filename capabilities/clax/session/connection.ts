import { discoverEndpoint } from "../discovery/discover.ts";
import type { ClaxHome } from "../discovery/home.ts";
import type { DiscoveryOptions, ServerOption, StartMode } from "../discovery/options.ts";
import { ClaxError, createCancelledError, hasErrorCode, NotConnectedError } from "../transport/errors.ts";
import type { HttpResponse } from "../transport/http.ts";
import { type RequestOptions, type ServerBinding, sendRequest, sessionRoute } from "../transport/request.ts";
import { raceWithCancellation, waitUntilSettled } from "../transport/timeouts.ts";
import { endSessionTimeoutMs, isUnknownSessionError, type Registration } from "./registration.ts";

export interface ConnectionOptions {
  home: ClaxHome;
  server: ServerOption;
  /** Undefined outside Pi. */
  registration?: Registration;
  sessionSignal: AbortSignal;
  /** Runs on each new binding before its first use. It must not reject, and must stop when `sessionSignal` aborts. */
  prepare?(binding: ServerBinding): Promise<void>;
  /** Called for each new binding, with the start mode that created it. */
  onConnect?(start: StartMode): void;
}

/** The start mode, abort signal and progress callback of a connection attempt. */
export type ConnectOptions = Pick<DiscoveryOptions, "start"> & Partial<Pick<DiscoveryOptions, "signal" | "progress">>;

/** Whether the server or session in the binding no longer exists. The request then had no effect and can be retried. */
function isStaleBinding(error: unknown, { endpoint }: ServerBinding, route: string): boolean {
  if (error instanceof NotConnectedError || isUnknownSessionError(error)) return true;
  if (hasErrorCode(error, "not_found") && route === `${sessionRoute}/feedback`) return true;
  return error instanceof ClaxError && error.status === 401 && endpoint.kind !== "remote";
}

/** Discovers a server and registers a session. Repeats both after the server restarts or ends the session. */
export class Connection {
  #binding: ServerBinding | undefined;
  #pendingAttempt: { start: StartMode; binding: Promise<ServerBinding> } | undefined;
  #progress: ConnectOptions["progress"];
  readonly #backgroundRequests = new Set<Promise<unknown>>();
  readonly #options: ConnectionOptions;

  constructor(options: ConnectionOptions) {
    this.#options = options;
  }

  /** The latest binding, which may be stale. */
  get current(): ServerBinding | undefined {
    return this.#binding;
  }

  /** Returns a binding other than `staleBinding`. Concurrent calls share one attempt. */
  async connect(connectOptions: ConnectOptions, staleBinding?: ServerBinding): Promise<ServerBinding> {
    if (this.#binding && this.#binding !== staleBinding) return this.#binding;
    if (this.#options.sessionSignal.aborted || connectOptions.signal?.aborted) throw createCancelledError();
    this.#progress = connectOptions.progress ?? this.#progress;
    this.#pendingAttempt ??= { start: connectOptions.start, binding: this.#bind(connectOptions.start) };
    const { start, binding } = this.#pendingAttempt;
    return raceWithCancellation(binding, connectOptions.signal).catch((error: unknown) => {
      // Retry if the shared attempt used a more restrictive `start` mode.
      if (start !== connectOptions.start && connectOptions.start === "any")
        return this.connect(connectOptions, staleBinding);
      throw error;
    });
  }

  async request(method: string, route: string, options: RequestOptions & ConnectOptions): Promise<HttpResponse> {
    const binding = await this.connect(options);
    try {
      return await sendRequest(binding, method, route, options);
    } catch (error) {
      if (!isStaleBinding(error, binding, route)) throw error;
      const newBinding = await this.connect(options, binding).catch(() => {
        throw options.signal?.aborted ? createCancelledError() : error;
      });
      return sendRequest(newBinding, method, route, options);
    }
  }

  /** Posts `body` to `route`, and ignores errors. Does nothing before the first connection. */
  async postInBackground(route: string, body: object = {}): Promise<void> {
    if (!this.#binding) return;
    const request: Promise<unknown> = this.request("POST", route, {
      body,
      start: "none",
      timeoutMs: endSessionTimeoutMs,
    })
      .catch(() => undefined)
      .finally(() => this.#backgroundRequests.delete(request));
    this.#backgroundRequests.add(request);
    await request;
  }

  /** Ends the Clax session. If the request fails, the server ends it after this process exits. */
  async close(): Promise<void> {
    await waitUntilSettled(endSessionTimeoutMs, [this.#pendingAttempt?.binding, ...this.#backgroundRequests]);
    const { registration, home, server } = this.#options;
    const binding = this.#binding;
    if (!binding || !registration) return;
    const endRequest = registration.endSession(binding).catch(async (error: unknown) => {
      if (!isStaleBinding(error, binding, sessionRoute)) return;
      await registration.endSession({ ...binding, endpoint: await discoverEndpoint({ home, server, start: "none" }) });
    });
    await waitUntilSettled(endSessionTimeoutMs, [endRequest]);
  }

  async #bind(start: StartMode): Promise<ServerBinding> {
    const { home, server, registration, sessionSignal, prepare, onConnect } = this.#options;
    try {
      const progress = (message: string): void => this.#progress?.(message);
      const endpoint = await discoverEndpoint({ home, server, start, signal: sessionSignal, progress });
      if (sessionSignal.aborted) throw createCancelledError();
      // Registration takes no signal: `close` needs the session ID from the response to end the session.
      const binding = { endpoint, session: await registration?.beginSession(endpoint, this.#binding?.session) };
      await prepare?.(binding);
      this.#binding = binding;
      onConnect?.(start);
      return binding;
    } finally {
      this.#pendingAttempt = undefined;
    }
  }
}
