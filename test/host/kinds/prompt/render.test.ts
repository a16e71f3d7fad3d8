import { execFileSync } from "node:child_process";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { splitArguments } from "../../../../host/kinds/prompt/arguments.ts";
import { renderTemplate } from "../../../../host/kinds/prompt/render.ts";
import { findBash } from "../../../../host/process/find-bash.ts";
import { runOptions } from "../../base/arbitraries.ts";

const render = (syntax, body: string, line: string, runShell = async (command: string) => `<${command}>`) =>
  renderTemplate(
    { body, syntax, argumentNames: ["issue"] },
    { name: "go", line },
    { runShell, resolvePlaceholder: () => "/my root", readPath: async (path) => (path === "a.md" ? "A" : undefined) },
  );

test.each([
  [undefined, "$1|$2|$3|$@|${@:2}|${@:1:1}|${3:-none}|!`x`", 'a "b c"', "a|b c||a b c|b c|a|none|!`x`"],
  ["claude-code", "$ARGUMENTS|$ARGUMENTS[1]|$1|$issue|$3|\\$1|$1.50", 'a "b c"', 'a "b c"|b c|a|a|$3|$1|$1.50'],
  ["claude-code", "$0 $1", "a b", "a b"],
  ["claude-code", "Fix it.", "it's $1", "Fix it.\n\nARGUMENTS: it's $1"],
  ["claude-code", "$ARGUMENTS", "!`x` @a.md ${CLAUDE_PLUGIN_ROOT}", "!`x` @a.md ${CLAUDE_PLUGIN_ROOT}"],
  [
    "claude-code",
    "See @$1, @b.md and x@a.md.",
    "a.md",
    'See @a.md, @b.md and x@a.md.\n\n<file name="a.md">\nA\n</file>',
  ],
  [
    "claude-code",
    '`#REF!` !`ls`\n```!\n"${CLAUDE_PLUGIN_ROOT}/x" $ARGUMENTS\n```',
    'a "b c"',
    "`#REF!` <ls>\n<\"/my root/x\" 'a' 'b c'>",
  ],
  ["gemini", "{{args}} !{jq {a} {{args}}} @{a.md} @{b.md} !{open", "x y", "x y <jq {a} 'x y'> A @{b.md} !{open"],
  ["gemini", "Fix it.", "x y", "Fix it.\n\n/go x y"],
])("renders the %s template %j", async (syntax, body, line, expected) => {
  expect(await render(syntax, body, line)).toBe(expected);
});

const awkwardText = fc
  .array(fc.constantFrom("a", " ", "'", '"', "\\", "`id`", "$(id)", "$HOME", ";", "\n", "*", "#", ")", "{{args}}"), {
    minLength: 1,
  })
  .map((parts) => `a${parts.join("")}a`);

test("splitArguments reverses quoting", async () => {
  await fc.assert(
    fc.property(fc.array(awkwardText.filter((text) => !text.includes("\\"))), (args) => {
      expect(splitArguments(args.map((text) => `"${text.replaceAll('"', '\\"')}"`).join("  "))).toEqual(args);
    }),
    runOptions,
  );
});

test.skipIf(!findBash())("an argument stays text at each position in a shell command", async () => {
  const positions = ["{{args}}", '"{{args}}"', "'{{args}}'", '"$(printf %s {{args}})"', `"$(printf %s "{{args}}")"`];
  const runShell = async (input: string) => execFileSync(findBash(), [], { input, encoding: "utf8" });
  await fc.assert(
    fc.asyncProperty(awkwardText, async (line) => {
      const output = await render("gemini", `!{printf '%s|' ${positions.join(" ")}}`, line, runShell);
      expect(output).toBe(`${line}|`.repeat(positions.length));
    }),
    { ...runOptions, numRuns: 30 },
  );
});

test.each(["cat <<EOF\n{{args}}\nEOF", 'sh -c "echo {{args}}"', "echo `echo {{args}}`", "echo \\{{args}}"])(
  "%j takes only a plain argument",
  async (command) => {
    expect(await render("gemini", `!{${command}}`, "v1.2")).toBe(`<${command.replace("{{args}}", "v1.2")}>`);
    await expect(render("gemini", `!{${command}}`, "$(id)")).rejects.toThrow("cannot be quoted");
  },
);
