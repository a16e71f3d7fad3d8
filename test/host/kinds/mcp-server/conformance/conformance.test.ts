import { execFile } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { LoginRequiredError } from "../../../../../host/kinds/mcp-server/channel.ts";
import { Connection } from "../../../../../host/kinds/mcp-server/connection.ts";
import { createElicit } from "../../../../../host/kinds/mcp-server/elicitation.ts";
import { resolveEndpoint } from "../../../../../host/kinds/mcp-server/endpoint.ts";
import { createHttpChannel } from "../../../../../host/kinds/mcp-server/http-channel.ts";
import { logIn } from "../../../../../host/kinds/mcp-server/oauth/login.ts";
import { createTestProject, resolvePeerPath, resolveRepositoryPath } from "../../../../support/project.ts";

/** docs/mcp.md gives the reasons. */
const excludedScenarios = [
  "auth/client-credentials-basic",
  "auth/client-credentials-jwt",
  "auth/cross-app-access-complete-flow",
];
/** This check measures a delay, which depends on the machine's load. */
const excludedChecks = /^client-sse-retry-timing$/;
const expectedErrors = {
  // Its server declares no capability, and its checks cover only the handshake.
  initialize: /declares no tools/,
  "auth/resource-mismatch": /does not match/,
  "auth/scope-retry-limit": /lacks a required scope/,
};

const timeoutMs = 60_000;
const { signal } = new AbortController();
const pressEnter = { select: async (_title, options) => options[0], input: async () => "" };
const visitUrl = async (url) => void (await fetch(url));

async function callEveryTool(endpoint) {
  const connection = new Connection(createHttpChannel(endpoint), {
    timeoutMs,
    elicit: createElicit("test", { ui: pressEnter }),
  });
  try {
    await connection.open(signal, timeoutMs);
    for (const tool of (await connection.listTools(signal)).tools)
      await connection.callTool(tool, tool.name === "add_numbers" ? { a: 2, b: 3 } : {}, signal, () => undefined);
  } finally {
    await connection.close();
  }
}

/** Acts as a user who runs `mcp login` when an error says so, at most twice. */
async function runScenario({ url, context }, agentDir) {
  // The metadata URL is only sent as the client's id. Nothing fetches it.
  const clientMetadataUrl = "https://conformance-test.local/client-metadata.json";
  const oauth = { clientId: context.client_id, clientSecret: context.client_secret, clientMetadataUrl };
  const endpoint = resolveEndpoint({ localId: "test", url, oauth }, { agentDir });
  for (let loginCount = 0; ; loginCount++) {
    try {
      return await callEveryTool(endpoint);
    } catch (error) {
      if (!(error instanceof LoginRequiredError) || loginCount === 2) throw error;
    }
    await logIn(endpoint, visitUrl, signal);
  }
}

test("the client scenarios of the MCP conformance suite pass", async () => {
  const { agentDir, root } = createTestProject();
  const errors = {};
  const relayServer = createServer({ allowHalfOpen: true }, async (socket) => {
    const request = JSON.parse((await once(socket, "data"))[0]);
    if (!excludedScenarios.includes(request.scenario))
      await runScenario(request, agentDir).catch(({ message }) =>
        Object.assign(errors, { [request.scenario]: message }),
      );
    socket.end();
  });
  await once(relayServer.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => relayServer.close());

  const runner = resolvePeerPath("@modelcontextprotocol/conformance/dist/index.js");
  const options = ["--suite", "all", "--command", "node relay.mjs", "--timeout", `${timeoutMs}`, "--output-dir", root];
  // The runner exits with 1, because the excluded scenarios fail.
  await promisify(execFile)(process.execPath, ["--import", "./loopback-only.mjs", runner, "client", ...options], {
    cwd: import.meta.dirname,
    env: { ...process.env, RELAY_PORT: `${relayServer.address().port}` },
  }).catch(() => undefined);

  const results = readdirSync(root, { recursive: true })
    .filter((file) => file.endsWith("checks.json"))
    .map((file) => ({
      scenario: file.replaceAll("\\", "/").replace(/-\d{4}-\d\d-\d\dT.*/, ""),
      checks: JSON.parse(readFileSync(join(root, file), "utf8")).filter(({ id }) => !excludedChecks.test(id)),
    }))
    .filter(({ scenario }) => !excludedScenarios.includes(scenario));
  expect(errors).toEqual(
    Object.fromEntries(Object.entries(expectedErrors).map(([name, pattern]) => [name, expect.stringMatching(pattern)])),
  );
  expect(results).toHaveLength(23);
  for (const { scenario, checks } of results) {
    expect
      .soft(
        checks.filter(({ status }) => ["FAILURE", "WARNING"].includes(status)),
        scenario,
      )
      .toEqual([]);
    expect
      .soft(
        checks.map(({ status }) => status),
        scenario,
      )
      .toContain("SUCCESS");
  }
  const manual = readFileSync(resolveRepositoryPath("docs/mcp.md"), "utf8");
  for (const scenario of excludedScenarios) expect(manual).toContain(scenario);
});
