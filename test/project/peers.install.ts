// Run by `npm run test:install`: Pi compiles each peer's TypeScript on its first start, which is too slow for `npm test`.
import { call } from "@cratis/pi/testing";
import { expect, test } from "vitest";
import { createAgentFile, getToolResults } from "../capabilities/subagent/support.ts";
import { createEverythingEntry, everythingServerFile, installUserServers } from "../host/kinds/mcp-server/support.ts";
import { callOnDemand } from "../support/on-demand.ts";
import { createTestProject, getToolNames, resolvePeerPath, resolveRepositoryPath } from "../support/project.ts";

const packageRoot = resolveRepositoryPath(".");
const filterInactiveNotices = (notices: string[]) => notices.filter((notice) => notice.includes("disabled by"));
const subagentDescription = "Delegate to an agent (";
const source = { "Orders/PlaceOrder.cs": "namespace Orders;\n" };
const childCalls = [call("read", { path: "Orders/PlaceOrder.cs" }), call("write", { path: ".env", content: "A=1" })];

function expectGuidedAndGuarded(request) {
  const [read, write] = getToolResults(request);
  expect(read).toMatch(/namespace Orders;.*csharp/is);
  expect(write).toMatch(/write-guard/);
}

// This package loads first in these tests: the harder order, because its session starts before the peer's.
test("is inactive beside the Agent tool, whose agents get guards and guidance without the universal rules", async () => {
  const testProject = createTestProject(
    {
      ...source,
      ".pi/agents/lean.md": createAgentFile("extensions: cratis-path-guidance, cratis-hooks", "You are lean."),
    },
    { settings: { packages: [packageRoot, resolvePeerPath("@tintinweb/pi-subagents")] } },
  );
  const delegate = { subagent_type: "lean", prompt: "Work.", description: "Work", run_in_background: false };
  const pi = await testProject.start({ script: [call("Agent", delegate), childCalls] });
  await pi.prompt();

  const [parent, child, secondChildRequest] = pi.requests;
  expect(getToolNames(parent)).toContain("Agent");
  expect(getToolNames(parent)).not.toContain("subagent");
  expect(pi.notices).toEqual([
    expect.stringMatching(/^subagent disabled by its "unless" condition: .* has the tool Agent\.$/),
  ]);
  const universalRule = "run `cratis_quality_gate`";
  expect(parent.system).toContain(universalRule);
  expect(child.system).toContain("You are lean.");
  expect(child.system).not.toContain(universalRule);
  expectGuidedAndGuarded(secondChildRequest);
});

test("is inactive beside pi-subagents, which lists the packaged agents and runs them with guards and guidance", async () => {
  const testProject = createTestProject(source, {
    settings: { packages: [packageRoot, resolvePeerPath("pi-subagents")] },
  });
  // In the foreground, pi-subagents loads only the extensions that the agent's file names.
  const delegate = call("subagent", { agent: "slice-implementer", task: "Work.", async: false });
  const pi = await testProject.start({
    script: [call("subagent", { action: "list" }), delegate, childCalls],
  });
  await pi.prompt();
  expect(JSON.stringify(pi.requests)).not.toContain(subagentDescription);
  expect(pi.results.map(({ text }) => text)).toEqual([
    expect.stringContaining("spec-writer"),
    expect.stringContaining("Done."),
  ]);
  expectGuidedAndGuarded(pi.requests[3]);
  expect(filterInactiveNotices(pi.notices)).toEqual([expect.stringMatching(/has the tool subagent\.$/)]);
  expect(pi.notices.join()).not.toContain("tool-name-taken");
});

test("is inactive without a notice when there is no UI, also when loaded last", async () => {
  const pi = await createTestProject(
    {},
    { settings: { packages: [resolvePeerPath("pi-subagents"), packageRoot] } },
  ).run();
  expect(JSON.stringify(pi.requests)).not.toContain(subagentDescription);
  expect(pi.stderr).toBe("");
});

test("pi-mcp-adapter and this package each keep their own server", async () => {
  const project = createTestProject({}, { settings: { packages: [resolvePeerPath("pi-mcp-adapter"), packageRoot] } });
  project.write(
    { ".config/mcp/mcp.json": { mcpServers: { theirs: { command: "node", args: [everythingServerFile] } } } },
    project.home,
  );

  const { results, requests, stderr } = await installUserServers(project, createEverythingEntry()).run({
    script: [
      [
        callOnDemand("everything_echo", { message: "ours" }),
        call("mcp", { server: "theirs", tool: "theirs_echo", args: { message: "theirs" } }),
      ],
    ],
  });

  expect(getToolNames(requests[0])).toEqual(expect.arrayContaining(["mcp", "cratis_tools"]));
  expect(results.map(({ text }) => text.split("\n")[0])).toEqual(["Echo: ours", "Echo: theirs"]);
  expect(stderr).not.toContain("cratis:");
});
