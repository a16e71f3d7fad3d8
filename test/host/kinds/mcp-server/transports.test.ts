import { expect, onTestFinished, test } from "vitest";
import { Redactor } from "../../../../host/base/redactor.ts";
import { Connection } from "../../../../host/kinds/mcp-server/connection.ts";
import { resolveEndpoint } from "../../../../host/kinds/mcp-server/endpoint.ts";
import { createHttpChannel } from "../../../../host/kinds/mcp-server/http-channel.ts";
import { ProcessChannel } from "../../../../host/kinds/mcp-server/process-channel.ts";
import { ServerLog } from "../../../../host/kinds/mcp-server/server-log.ts";
import { expectExited } from "../../../support/processes.ts";
import { createTestProject, resolvePeerPath, resolveRepositoryPath } from "../../../support/project.ts";
import { fakeServerFile, getStartedPids, startHttpServer } from "./support.ts";

const { signal } = new AbortController();

async function openConnection(channel, options = {}) {
  const connection = new Connection(channel, { timeoutMs: 60_000, ...options });
  onTestFinished(() => connection.close());
  await connection.open(signal, 60_000);
  return connection;
}

const callTool = async (connection, name, args = {}) =>
  (await connection.callTool({ name, inputSchema: {} }, args, signal, () => undefined)).content[0].text;

const startProcess = (project, script) =>
  ProcessChannel.start(
    { command: process.execPath, args: [script], cwd: project.root, env: {} },
    project.root,
    new ServerLog(project.path("server.log"), new Redactor()),
  );

test("a legacy SSE server is reached through its declared transport", async () => {
  const { createServer } = await import(
    resolvePeerPath("@modelcontextprotocol/server-everything/dist/server/index.js")
  );
  const { SSEServerTransport } = await import(resolvePeerPath("@modelcontextprotocol/sdk/dist/esm/server/sse.js"));
  const sessions = [];
  const url = await startHttpServer((request, response) => {
    if (request.headers["x-key"] !== "key") return response.writeHead(401).end();
    if (request.method === "POST") return sessions[0].handlePostMessage(request, response);
    sessions.push(new SSEServerTransport("/messages", response));
    return createServer().server.connect(sessions[0]);
  });
  const connect = (headers) =>
    openConnection(
      createHttpChannel(resolveEndpoint({ localId: "old", url, transport: "sse", headers }, createTestProject())),
    );

  expect(await callTool(await connect({ "x-key": "key" }), "echo", { message: "hi" })).toBe("Echo: hi");
  await expect(connect({})).rejects.toThrow(/^it requires a login/);
});

test("a stdio server that rejects `initialize` gets the stateless revision, and a dialog suspends the timeout", async () => {
  const channel = await startProcess(
    createTestProject(),
    resolveRepositoryPath("test/host/kinds/mcp-server/stateless-server.mjs"),
  );
  const timeoutMs = 1500;
  const elicit = () => new Promise((resolve) => setTimeout(resolve, timeoutMs + 100, { action: "decline" }));

  expect(await callTool(await openConnection(channel, { timeoutMs, elicit }), "order")).toBe('{"action":"decline"}');
});

test("a single-threaded server survives a timeout, and one that ignores the end of its input is terminated", async () => {
  const project = createTestProject();
  const connection = await openConnection(await startProcess(project, fakeServerFile), {
    timeoutMs: 100,
    singleThreaded: true,
  });

  await expect(callTool(connection, "freeze")).rejects.toThrow("timed out");

  expect(connection.isOpen).toBe(true);
  await connection.close();
  await expectExited(...getStartedPids(project));
});
