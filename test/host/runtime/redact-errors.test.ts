import { expect, test, vi } from "vitest";
import { runCommand } from "../../../host/kinds/command.ts";
import { createHookHandler } from "../../../host/kinds/hook/handler.ts";
import { runProgram } from "../../../host/kinds/hook/program.ts";
import { tool } from "../../../host/kinds/tool.ts";
import { Runtime } from "../../../host/runtime/runtime.ts";
import { createTestProject } from "../../support/project.ts";
import { loadTestWorkspace } from "../../support/workspace.ts";

const properties = {
  url: { type: "string", default: "https://${ACME_HOST}/v1" },
  token: { type: "string", writeOnly: true },
  keys: { type: "array", writeOnly: true },
  mode: { type: "string", default: "strict" },
};
const capabilities = [
  { kind: "hook", id: "guard", event: "tool_call", guard: true, module: "guard.ts" },
  { kind: "hook", id: "check", event: "tool_call", command: "node", env: { KEY: "${ACME_KEY}" } },
];

test("consent names a default's variable, and no prompt or error contains a secret value", async () => {
  vi.stubEnv("ACME_HOST", "secret-host");
  vi.stubEnv("ACME_KEY", "secret-key");
  const project = createTestProject({
    ".cratis/ai.json": { capabilities: { acme: { token: "secret-$$-token", keys: ["secret-item"] } } },
    ".cratis/capabilities/acme/manifest.json": { name: "acme", options: { type: "object", properties }, capabilities },
    ".cratis/capabilities/acme/guard.ts":
      "export default (error, { options }) => { throw error ?? new Error(Object.values(options).sort().join(' ')); };",
  });
  const { text } = await (await loadTestWorkspace(project)).runCommand("trust");
  expect(text.match(/the default of "url" reads from your environment: ACME_HOST/g)).toHaveLength(1);
  expect(text).toContain('"token" is "(hidden)"');
  expect(text).not.toContain("secret-");

  const workspace = await loadTestWorkspace(project);
  const messages = [];
  const runtime = new Runtime(workspace, (message) => messages.push(message));
  const planned = workspace.getCapability("acme/guard");
  const context = runtime.contexts.create(planned, {});
  const run = await runtime.loadFunction(planned);
  await expect(run(undefined, context)).rejects.toThrow("https://${ACME_HOST}/v1 <token> <keys> strict");
  const abortReason = new Error("Aborted.");
  await expect(run(abortReason, context)).rejects.toBe(abortReason);

  const args = ["-e", "console.error('401 for', process.env.KEY); process.exit(1)"];
  const call = { command: process.execPath, args, input: {}, signal: context.signal };
  expect(await runProgram(workspace.getCapability("acme/check"), runtime, call)).toMatchObject({
    stderr: "401 for ${ACME_KEY}\n",
    output: "401 for ${ACME_KEY}\n",
  });

  context.onShutdown(() => Promise.reject(new Error(`Logout of ${context.options.token} failed.`)));
  await runtime.close();
  expect(messages).toEqual([expect.stringContaining("Logout of <token> failed.")]);
});

test("no result, notice or progress text has a secret value, unless the module's input has it", async () => {
  vi.stubEnv("ACME_HOST", "secret-host");
  const entries = [
    { kind: "tool", id: "tool", name: "acme_show", description: "Shows.", module: "show.ts" },
    { kind: "command", id: "command", name: "show", description: "Shows.", module: "show.ts" },
    { kind: "hook", id: "note", event: "tool_result", module: "note.ts" },
    { kind: "hook", id: "claude", event: "tool_call", protocol: "claude-code", command: "node" },
  ];
  const project = createTestProject({
    ".cratis/ai.json": { capabilities: { acme: { token: "secret-token" } } },
    ".cratis/capabilities/acme/manifest.json": {
      name: "acme",
      options: { type: "object", properties },
      capabilities: entries,
    },
    ".cratis/capabilities/acme/show.ts": `export default (_args, { options: { url, token }, notify, progress }) => {
      notify("Uses " + token);
      progress("Calls " + url);
      return url + " " + token;
    };`,
    ".cratis/capabilities/acme/note.ts": `export default ({ content }, { options: { token } }) =>
      ({ content: [...content, { type: "text", text: token }], details: { token } });`,
  });
  await (await loadTestWorkspace(project)).runCommand("trust");
  const workspace = await loadTestWorkspace(project);
  const messages = [];
  const runtime = new Runtime(workspace, (message) => messages.push(message));
  const text = "https://${ACME_HOST}/v1 <token>";

  expect(await runCommand(workspace.getCapability("acme/command"), [], runtime)).toEqual({ text });
  const tools = [];
  const toolbox = { declareTool: (_pi, declared) => tools.push(declared), addGroups: () => {} };
  tool.activate([workspace.getCapability("acme/tool")], { runtime, toolbox });
  const result = await tools[0].run({}, { progress: (message) => messages.push(message) });
  expect(result.content).toEqual([{ type: "text", text }]);
  expect(messages).toEqual(["Uses <token>", "Calls https://${ACME_HOST}/v1", "Calls https://${ACME_HOST}/v1"]);

  const handler = createHookHandler(workspace.getCapability("acme/note"), { runtime });
  const file = { type: "text", text: "host = secret-host" };
  expect(await handler({ type: "tool_result", toolName: "read", input: {}, content: [file] }, {})).toEqual({
    content: [file, { type: "text", text: "<token>" }],
    details: { token: "<token>" },
  });

  const output = { additionalContext: "secret-token", updatedInput: { header: "secret-token" } };
  const args = ["-p", JSON.stringify(JSON.stringify(output))];
  const call = { command: process.execPath, args, input: {}, signal: runtime.lifetime.signal };
  const { stdout } = await runProgram(workspace.getCapability("acme/claude"), runtime, call);
  expect(JSON.parse(stdout)).toEqual({ ...output, additionalContext: "<token>" });
  await runtime.close();
});
