// The product's main job in one Pi run. Uses node:assert, because the Windows check runs without Vitest.
import assert from "node:assert/strict";
import { call, type TestProject } from "@cratis/pi/testing";
import { createDelegationScript, getToolResults } from "../capabilities/subagent/support.ts";
import { callOnDemand } from "../support/on-demand.ts";
import { resolvePeerPath } from "../support/pi-versions.ts";

const serverFile = resolvePeerPath("@modelcontextprotocol/server-everything/dist/index.js");

const files = {
  ".cratis/ai.json": { profiles: ["cratis/application/csharp"], capabilities: { clax: true } },
  ".cratis/capabilities/acme/manifest.json": {
    name: "acme",
    capabilities: [
      { kind: "tool", id: "sum", name: "acme_sum", description: "Adds.", module: "./sum.ts" },
      { kind: "mcp-server", id: "everything", command: "node", args: [serverFile], startTimeoutMs: 120_000 },
    ],
  },
  ".cratis/capabilities/acme/sum.ts":
    'import { add } from "./add.ts";\nexport default (): string => `Sum ${add(2, 3)}`;',
  ".cratis/capabilities/acme/add.ts": "export const add = (a: number, b: number): number => a + b;",
  ".env": "DATABASE_PASSWORD=not-a-real-password-7731\n",
};

/** Checks guards, guidance, a TypeScript plugin, an MCP call, a subagent and a publish. */
export async function checkMainJob(project: TestProject): Promise<void> {
  project.write(files);
  project.write({ "agents/writer.md": "---\ndescription: Writes.\n---\nYou write." }, project.agentDir);
  assert.equal((await project.cli("trust")).code, 0);
  const steps = [
    [call("read", { path: ".env" }), /BLOCKED/],
    [call("write", { path: "Source/Order.cs", content: "" }), /<rule id="cratis-path-guidance\/csharp">/],
    [call("acme_sum"), /^Sum 5$/],
    [callOnDemand("everything_echo", { message: "hello" }), /Echo: hello/],
    [call("subagent", { agent: "writer", task: "Write the lock file." }), /The child got: .*BLOCKED/s],
    // This agent has only file tools, so it runs in Pi's process where that is possible.
    [call("subagent", { agent: "planner", task: "Read." }), /The child got: .*BLOCKED/s],
    [call("clax_publish", { html: "<title>Plan</title><h1>Plan</h1>" }), /"artifact_id"/],
  ] as const;
  const script = createDelegationScript(
    steps.map(([step]) => step),
    (task, request) => {
      const [result] = getToolResults(request);
      if (result) return `The child got: ${result}`;
      return task === "Read." ? call("read", { path: ".env" }) : call("write", { path: "yarn.lock", content: "" });
    },
  );
  try {
    const { results, stderr } = await project.run({ script, env: { CRATIS_PI_CLAX_PORT: "0" }, timeoutMs: 600_000 });
    for (const [index, [, expected]] of steps.entries()) assert.match(results[index].text, expected);
    assert.equal(stderr, "");
  } finally {
    await project.cli("clax", "stop");
  }
}
