import { expect, test, vi } from "vitest";
import { registerPrompts } from "../../../host/kinds/prompt/register.ts";
import { registerSkillCommands } from "../../../host/kinds/skill/commands.ts";
import { loadTestWorkspace } from "../../support/workspace.ts";

const createPlugin = (name: string) => ({
  [`${name}/.claude-plugin/plugin.json`]: { name },
  [`${name}/skills/deploy/SKILL.md`]: `---\nname: deploy\ndescription: Deploys ${name}\n---\nDeploy ${name}.`,
  [`${name}/commands/go.md`]: `Go, ${name}.`,
});

test("a name that two plugins share is not sent, unless Pi has a command of that name", async () => {
  const workspace = await loadTestWorkspace({
    ".cratis/ai.json": { plugins: ["./a", "./b"] },
    ...createPlugin("a"),
    ...createPlugin("b"),
  });
  const handlers = [];
  const piCommands = [];
  const pi = { on: (_event, handler) => handlers.push(handler), getCommands: () => piCommands };
  const activation = { pi, ctx: { hasUI: false }, runtime: { workspace }, toolbox: { facts: {} } };
  registerSkillCommands([], activation);
  registerPrompts([], activation);
  const ctx = { hasUI: true, ui: { notify: vi.fn() } };
  const submit = async (text: string) =>
    (await Promise.all(handlers.map((handler) => handler({ text, source: "interactive" }, ctx)))).flatMap(
      (result) => result?.action ?? [],
    );

  for (const text of ["/skill:deploy x", "/go"]) expect(await submit(text)).toEqual(["handled"]);
  for (const text of ["/deploy", "/skill:go", "/gone", "go"]) expect(await submit(text)).toEqual([]);
  piCommands.push({ name: "skill:deploy" }, { name: "go" });
  for (const text of ["/skill:deploy x", "/go"]) expect(await submit(text)).toEqual([]);
  expect(ctx.ui.notify.mock.calls.map(([message]) => message)).toEqual([
    "/skill:deploy was not sent: several plugins have a skill of that name. Use /skill:a-deploy or /skill:b-deploy",
    "/go was not sent: several plugins have a prompt of that name. Use /a:go or /b:go",
  ]);
});
