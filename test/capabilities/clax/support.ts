import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { ModelRequest, PiProcess, TestProject, Turn } from "@cratis/pi/testing";
import { onTestFinished } from "vitest";
import { stopEmbedded } from "../../../capabilities/clax/discovery/embedded.ts";
import { createFormData, createHttpClient, pngBytes } from "../../apps/clax-server/support.ts";
import { type PiVersion, pi1 } from "../../support/pi-versions.ts";
import { createTestProject } from "../../support/project.ts";
import { waitUntil } from "../../support/wait.ts";

export { pngBytes };

export const pageHtml = "<title>Launch plan</title><h1>Launch</h1>";

/** An invalid URL, so that no test reaches the real release host. */
export const invalidReleasesUrl = "none:";

export const getClaxHome = (project: TestProject) => join(project.home, ".clax");

/** Creates a temporary project whose embedded server uses a free port and is stopped when the test ends. */
export function createClaxProject({ piVersion = pi1 as PiVersion, files = {}, env = {}, settings = {} } = {}) {
  const isolated = { CRATIS_PI_CLAX_PORT: "0", CLAX_RELEASE_BASE_URL: invalidReleasesUrl };
  const project = createTestProject(files, { piVersion, settings, env: { ...isolated, ...env } });
  onTestFinished(async () => void (await stopEmbedded(getClaxHome(project))));
  return project;
}

/** Parses a tool result into its JSON fields and `block`, the comment text after them. */
export function parseResult(text: string) {
  const [json, ...comments] = text.split("\n---\n");
  return { ...JSON.parse(json), block: comments.join("\n---\n") };
}

/** Starts Pi in RPC mode with a model that performs the queued steps, and otherwise replies "Done.". */
export async function startAgent(project: TestProject, options = {}) {
  const queuedSteps: (Turn | ((request: ModelRequest) => Turn | Promise<Turn>))[] = [];
  const script = (request: ModelRequest) => {
    const step = queuedSteps.shift() ?? "Done.";
    return typeof step === "function" ? step(request) : step;
  };
  const pi = await project.start({ script, ...options });
  return {
    pi,
    queueSteps: (...steps: typeof queuedSteps) => void queuedSteps.push(...steps),
    /** Queues `steps`, sends a prompt, and returns the parsed tool results. */
    async runSteps(...steps: typeof queuedSteps) {
      const before = pi.results.length;
      queuedSteps.push(...steps);
      await pi.prompt();
      return pi.results.slice(before).map(({ text, isError, images }) => ({ ...parseResult(text), isError, images }));
    },
  };
}

export const waitUntilIdle = (pi: PiProcess) =>
  waitUntil(async () => !(await pi.send({ type: "get_state" })).isStreaming);

/** Removes the skill hints, which follow the message that starts a turn. */
const omitHints = (request: ModelRequest) => ({
  ...request,
  messages: request.messages.filter(({ text }) => !text.startsWith("[cratis-skills]")),
});

/** Waits for a request whose last user message contains `substring`, then until Pi is idle. Returns the request. */
export async function waitForTurn(pi: PiProcess, substring: string) {
  const startsTurn = ({ messages }: ModelRequest) =>
    messages.at(-1).role === "user" && messages.at(-1).text.includes(substring);
  const request = await waitUntil(() => pi.requests.map(omitHints).find(startsTurn));
  await waitUntilIdle(pi);
  return request;
}

/** Counts the messages in the latest request that contain `substring`. */
export const countMessages = (pi: PiProcess, substring: string) =>
  pi.requests.at(-1).messages.filter(({ text }) => text.includes(substring)).length;

export const getErrors = (pi: PiProcess) => [
  ...pi.events.filter(({ type }) => type === "extension_error"),
  ...(pi.stderr ? [pi.stderr] : []),
];

/** Creates a client that acts as the user, with the token currently in `addressFile`. */
export function createUserClient(addressFile: string) {
  const readAddress = () => JSON.parse(readFileSync(addressFile, "utf8"));
  const createApi = () => createHttpClient(readAddress().port, { authorization: `Bearer ${readAddress().token}` });
  return {
    readAddress,
    createApi,
    /** Creates a thread and returns its ID. `@agent` in `body` sends it to the agent. */
    async createThread(page: string, body: string, fields = {}): Promise<string> {
      const anchor = '{"kind":"element","selector":"h1"}';
      const response = await createApi().post(
        `/artifacts/${page}/threads`,
        createFormData({ anchor, version: "1", body, ...fields }),
      );
      if (!response.thread) throw new Error(`The server rejected the comment: ${response.bytes}`);
      return response.thread.id;
    },
    addComment: (page: string, thread: string, body: string) =>
      createApi().post(`/artifacts/${page}/threads/${thread}/comments`, { body }),
    getThread: async (page: string, id: string) => (await createApi().get(`/artifacts/${page}/threads/${id}`)).thread,
    getWorking: async (page: string) => (await createApi().get(`/artifacts/${page}/working`)).working,
  };
}

export const createEmbeddedUser = (project: TestProject) =>
  createUserClient(join(getClaxHome(project), "embedded", "server.json"));

export const clipField = { clip: new File([pngBytes], "clip.png", { type: "image/png" }) };
