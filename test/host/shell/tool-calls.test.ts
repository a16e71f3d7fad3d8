import { touchedFiles } from "@cratis/pi";
import { expect, test } from "vitest";
import { createGuardFixture } from "../../capabilities/cratis-hooks/support.ts";
import { createTemporaryDirectory } from "../../support/temporary-directory.ts";

test.each([
  ["bash", "cat a.cs missing.cs --x=b.cs Makefile src", ["a.cs"]],
  ["bash", "sort < a.cs > 'src/c d.cs'", ["a.cs", "src/c d.cs"]],
  ["bash", '(cd src && cat "c d.cs"); cat b.cs:', ["src/c d.cs", "b.cs"]],
  ["bash", "for f in a.cs b.cs; do wc $f; done", ["a.cs", "b.cs"]],
  ["bash", "sh -c 'cat ./b.cs' # a.cs", ["b.cs"]],
  ["powershell", "Get-Content '.\\src\\c d.cs', a.cs", ["src/c d.cs", "a.cs"]],
])("%s `%s` touches %j", async (toolName, command, expected) => {
  const { context } = createGuardFixture({ "a.cs": "", "b.cs": "", "src/c d.cs": "", Makefile: "" });
  expect(await touchedFiles({ toolName, input: { command } }, context)).toEqual(expected);
});

test.each(["path", "file_path"])("touchedFiles is cached until a hook changes `%s`", async (key) => {
  const { context } = createGuardFixture();
  const event = { toolName: "write", input: { [key]: "a.cs" } };
  expect(await touchedFiles(event, context)).toEqual(["a.cs"]);
  expect(touchedFiles(event, context)).toBe(touchedFiles(event, context));
  event.input[key] = "b.cs";
  expect(await touchedFiles(event, context)).toEqual(["b.cs"]);
});

test("touchedFiles accepts a path of 20,000 directories that do not exist", async () => {
  const root = createTemporaryDirectory();
  const path = `${"a/".repeat(20_000)}b`;
  expect(await touchedFiles({ toolName: "write", input: { path } }, { cwd: root, projectRoot: root })).toEqual([path]);
});
