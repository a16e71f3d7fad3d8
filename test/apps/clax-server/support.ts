import { existsSync } from "node:fs";
import { mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { type IncomingMessage, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { buffer } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { AccessControl, getOwnerCookieName } from "../../../apps/clax-server/access.ts";
import { startEmbedded, stopEmbedded } from "../../../capabilities/clax/discovery/embedded.ts";
import { getEmbeddedPaths } from "../../../capabilities/clax/protocol/embedded.ts";
import { isRunning } from "../../../capabilities/clax/protocol/is-running.ts";
import { waitUntil } from "../../support/wait.ts";

process.env.CRATIS_PI_CLAX_PORT = "0";

export const pngBytes = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

export const createHome = () => mkdtemp(join(tmpdir(), "clax-server-"));

export function createFormData(fields) {
  const data = new FormData();
  for (const [name, value] of Object.entries(fields)) data.append(name, value as string | File);
  return data;
}

/**
 * Creates an HTTP client with `fixedHeaders`. Unlike `fetch`, it can set Host and Origin and does not normalize paths.
 */
export function createHttpClient(port, fixedHeaders = {}, prefix = "/api") {
  async function openStream(method, path, body?, { headers = {}, signal = undefined } = {}) {
    const encodedBody =
      body === undefined
        ? undefined
        : body instanceof FormData
          ? new Response(body)
          : new Response(typeof body === "string" ? body : JSON.stringify(body), {
              headers: { "content-type": "application/json" },
            });
    const bytes = encodedBody && Buffer.from(await encodedBody.arrayBuffer());
    const contentHeaders = encodedBody && {
      "content-type": encodedBody.headers.get("content-type"),
      "content-length": bytes.length,
    };
    const options = {
      host: "127.0.0.1",
      port,
      method,
      path: prefix + path,
      headers: { ...contentHeaders, ...fixedHeaders, ...headers },
      signal,
    };
    return new Promise<IncomingMessage>((resolve, reject) => request(options, resolve).on("error", reject).end(bytes));
  }
  /** Each request resolves to the JSON body's fields, plus `status`, `headers`, `bytes` and the error's `code`. */
  const createRequester = (method) => async (path, body?, options?) => {
    const response = await openStream(method, path, body, options);
    const bytes = await buffer(response);
    const json = response.headers["content-type"]?.startsWith("application/json") ? JSON.parse(bytes.toString()) : {};
    return {
      ...json,
      status: response.statusCode,
      code: json.error?.code ?? json.code,
      headers: response.headers,
      bytes,
    };
  };
  return {
    openStream,
    get: createRequester("GET"),
    post: createRequester("POST"),
    put: createRequester("PUT"),
    patch: createRequester("PATCH"),
    delete: createRequester("DELETE"),
  };
}

/** Starts the real server in `existingHome` or a new home directory, with a client for each kind of caller. */
export async function startServer(existingHome?: string) {
  const home = existingHome ?? (await createHome());
  const { directory, database } = getEmbeddedPaths(home);
  process.env.NODE_OPTIONS = `--require ${JSON.stringify(fileURLToPath(new URL("preload.cjs", import.meta.url)))}`;
  const { port, token, pid } = await startEmbedded(home).finally(() => delete process.env.NODE_OPTIONS);
  const bearer = { authorization: `Bearer ${token}` };
  const cli = createHttpClient(port, bearer);
  const browserHeaders = createBrowserHeaders(database, port);
  const user = createHttpClient(port, browserHeaders);

  async function sendCommand(command) {
    await writeFile(join(directory, "order.new"), JSON.stringify(command));
    await rename(join(directory, "order.new"), join(directory, "order.json"));
    await waitUntil(() => !existsSync(join(directory, "order.json")));
  }

  async function registerAgent(registration = {}) {
    const { session } = await cli.post("/sessions", {
      harness: "pi",
      harness_session_id: crypto.randomUUID(),
      cwd: "/home/demo/shop",
      pid: process.pid,
      ...registration,
    });
    const headers = { ...bearer, "x-clax-channel": "agent", "x-clax-session": session.id };
    const sessionApi = createHttpClient(port, headers, `/api/sessions/${session.id}`);
    const api = createHttpClient(port, headers);
    return {
      ...api,
      session,
      sessionApi,
      pollFeedback: (query = "tier=piggyback", options?) => sessionApi.get(`/feedback?${query}`, undefined, options),
      /** Publishes a new page and returns its API path. */
      publishPage: async (fields = {}) =>
        `/artifacts/${(await api.post("/artifacts", createPublishBody(fields))).artifact.id}`,
    };
  }

  /** Creates a thread on `page` as the user and returns its API path. */
  async function postComment(page, body, fields = {}) {
    const { thread } = await user.post(
      `${page}/threads`,
      createFormData({ anchor: '{"kind":"element","selector":"h1"}', version: "1", body, ...fields }),
    );
    return `${page}/threads/${thread.id}`;
  }

  return {
    home,
    port,
    token,
    pid,
    cli,
    user,
    browserHeaders,
    registerAgent,
    postComment,
    advanceClock: (seconds) => sendCommand({ seconds }),
    executeSql: (sql) => sendCommand({ sql }),
    async kill() {
      process.kill(pid, "SIGKILL");
      await waitUntil(() => !isRunning(pid));
    },
    remove: () => removeHome(home),
  };
}

export async function removeHome(home) {
  await stopEmbedded(home);
  await rm(home, { recursive: true, force: true });
}

export function createPublishBody({
  html = "<h1>Hello</h1>",
  files = {},
  ...fields
}: Record<string, unknown> & { files?: object } = {}) {
  return { title: "A page", ...fields, files: { "index.html": { content: html }, ...files } };
}

export const getIdFromPath = (path) => path.split("/").at(-1);

/** Returns the request headers of a signed-in browser. */
export function createBrowserHeaders(database, port) {
  // Read-only, so that closing the connection cannot checkpoint the write-ahead log into the store under test.
  using connection = new DatabaseSync(database, { readOnly: true });
  const access = new AccessControl(JSON.parse(connection.prepare("SELECT record FROM owner").get().record).secret);
  const { cookie, proof } = access.redeemLogin(access.issueLogin("/"));
  return {
    cookie: `${getOwnerCookieName(port)}=${cookie}`,
    "x-clax-owner-proof": proof,
    origin: `http://127.0.0.1:${port}`,
  };
}
