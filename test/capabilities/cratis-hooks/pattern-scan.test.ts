import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { markAttributedLines } from "../../../capabilities/cratis-hooks/pattern-scan/attributed-types.ts";
import scanWrittenFile from "../../../capabilities/cratis-hooks/pattern-scan/index.ts";
import { compilePosixPattern } from "../../../capabilities/cratis-hooks/pattern-scan/posix.ts";
import { createGuardFixture } from "./support.ts";

const localFile = ".cratis/ai/hooks/scripts/cratis-patterns.local.json";
const autoMap = "builder.AutoMap();";

function createScanFixture(files) {
  const { context, write, ...rest } = createGuardFixture(files);
  async function getAdvice(path, content) {
    write({ [path]: content });
    const result = await scanWrittenFile({ toolName: "write", input: { path }, content: [] }, context);
    return result?.content[0].text ?? "";
  }
  const getMatches = async (path, content) =>
    [...(await getAdvice(path, content)).matchAll(/:(\d+) \(([\w-]+)/g)].map(([, line, id]) => `${id}:${line}`);
  return { ...rest, getAdvice, getMatches };
}

test.each([
  ["automap-call:2", "Source/A.cs", `// .AutoMap()\n${autoMap}`, `[NoAutoMap]\n${autoMap}`],
  [
    "ieventlog-in-handle:3",
    "Source/A.cs",
    "class A {\n\nTask Handle(\n  Guid id,\n  IEventLog log) {} }",
    "Task Handle(Guid id) {}\nvoid Other(IEventLog log) {}",
  ],
  [
    "nullable-event-property:3",
    "Source/A.cs",
    '[EventType("a;b")]\npublic record Placed(\n  List<int>? Lines);',
    "[EventType]\nrecord Placed(int Id);\nrecord View(string? Name);",
  ],
  [
    "route-on-readmodel:4",
    "Source/A.cs",
    '[ReadModel]\nrecord A {\n  string B => "}";\n  [Route("a")] static A All() {}\n}',
    '[ReadModel]\nrecord A { }\n[Route("a")] class B {}',
  ],
  [
    "controller-base:2",
    "Source/A.cs",
    "using Microsoft.AspNetCore.Mvc;\nclass A : ControllerBase",
    "A : ControllerBase",
  ],
  ["append-only-migration:1", "Source/Db/Migrations/A.cs", '[Migration("1")]', "class A : Migration {}"],
  ["primereact-dialog-import:1", "web/a.tsx", "import { D } from 'primereact/dialog';", "import 'primereact/dialogs'"],
  ["apex-docs-link:1", "README.md", "* See https://cratis.io.", "https://www.cratis.io https://cratis.io.example.com"],
  ["empty-image-alt:1", "docs/a.mdx", "![](a.png)", "![A chart](a.png)"],
  [
    "package-url-github-only:1",
    "A.csproj",
    "<PackageProjectUrl>https://github.com/a",
    "<RepositoryUrl>https://github.com/a",
  ],
])("reports %s, and not similar valid code", async (expectedMatch, path, matchingText, similarText) => {
  const { getMatches } = createScanFixture();
  expect(await getMatches(path, similarText)).toEqual([]);
  expect(await getMatches(path, matchingText)).toEqual([`cratis-${expectedMatch}`]);
});

test("reports once for each pattern and file, in any encoding", async () => {
  const { getMatches } = createScanFixture();
  expect(await getMatches("Source/A.cs", `${autoMap}\n${autoMap}`)).toEqual(["cratis-automap-call:1"]);
  expect(await getMatches("Source/A.cs", autoMap)).toEqual([]);
  expect(await getMatches("Source/B.cs", Buffer.from(`\uFEFF\r\n${autoMap}`, "utf16le"))).toEqual([
    "cratis-automap-call:2",
  ]);
});

test("skips build output, binary files and large files", async () => {
  const { getMatches } = createScanFixture();
  for (const path of ["Source/obj/A.cs", "Source/A.g.cs"]) expect(await getMatches(path, autoMap)).toEqual([]);
  expect(await getMatches("Orders/A.cs", autoMap)).toEqual(["cratis-automap-call:1"]);
  expect(await getMatches("Source/A.cs", `${autoMap}\0`)).toEqual([]);
  expect(await getMatches("Source/A.cs", autoMap.padStart(2_000_001))).toEqual([]);
  expect(await getMatches("Source/A.cs", autoMap.padStart(2_000_000))).toEqual(["cratis-automap-call:1"]);
});

test("a local file disables, patches and adds patterns", async () => {
  const patterns = [
    { id: "cratis-empty-image-alt", enabled: false },
    { id: "cratis-automap-call", paths: ["src/**"] },
    { id: "todo", rule: "style.md", pattern: "TODO[[:space:]]*[]:]", message: "File an issue." },
  ];
  const { getMatches, getAdvice } = createScanFixture({ [localFile]: { patterns } });
  expect(await getMatches("a.md", "![](a.png) https://cratis.io")).toEqual(["cratis-apex-docs-link:1"]);
  expect(await getMatches("src/A.cs", autoMap)).toEqual(["cratis-automap-call:1"]);
  expect(await getAdvice("a.txt", "\nTODO : x")).toMatch(
    /^\[cratis-hooks\].*\n- a.txt:2 \(todo, style.md\): File an issue.$/,
  );
});

test("$ matches before CRLF", async () => {
  const { getMatches } = createScanFixture({
    [localFile]: { patterns: [{ id: "bare-todo", pattern: "TODO$", message: "Say what." }] },
  });
  expect(await getMatches("a.txt", "TODO: this\r\nTODO\r\n")).toEqual(["bare-todo:2"]);
});

test("an invalid local pattern is reported once, and the other patterns still run", async () => {
  const patterns = [
    { id: "invalid", pattern: "(", message: "x" },
    { id: "backtracking", pattern: "^(a+)+$", message: "x" },
    { id: "incomplete" },
  ];
  const { getAdvice, notices } = createScanFixture({ [localFile]: { patterns } });
  const first = await getAdvice("Source/A.cs", `${"a".repeat(60)}!\n${autoMap}`);
  expect(first).toMatch(/automap-call.*\n.*"invalid" failed.*\n.*"backtracking" failed/);
  expect(await getAdvice("Source/B.cs", `${"a".repeat(60)}!`)).toBe("");
  expect(notices).toHaveLength(3);
});

test("an invalid local file is reported, and the packaged patterns still run", async () => {
  const { getMatches, notices } = createScanFixture({ [localFile]: '{ "patterns": [\n{ "id": 1 }] }' });
  expect(await getMatches("Source/A.cs", autoMap)).toEqual(["cratis-automap-call:1"]);
  expect(notices).toEqual([expect.stringContaining("cratis-patterns.local.json:2")]);
});

test("environment variables replace the patterns or disable the scan", async () => {
  const { getMatches, root } = createScanFixture({
    "own.json": { patterns: [{ id: "own", pattern: "builder", message: "x" }] },
  });
  vi.stubEnv("CRATIS_HOOKS_PATTERNS", join(root, "own.json"));
  expect(await getMatches("Source/A.cs", autoMap)).toEqual(["own:1"]);
  vi.stubEnv("CRATIS_HOOKS_SKIP_SCAN", "1");
  expect(await getMatches("Source/B.cs", autoMap)).toEqual([]);
});

test.each([
  ["^[[:alpha:]_][[:alnum:]_]*$", "_a1", "1a"],
  ["^[^][:space:]]+$", "a[", "a]"],
  ["[[]EventType[](]", "[EventType]", "EventType]"],
  [String.raw`\[[[:digit:]]\]`, "[1]", "1"],
])("the POSIX expression %s matches %s and not %s", (source, match, nonMatch) => {
  expect([match, nonMatch].map((text) => compilePosixPattern(source).test(text))).toEqual([true, false]);
});

test("marks exactly the lines of a type that has the attribute", async () => {
  const member = fc.constantFrom("int A;", 'string B = "}";', "// }", "void C() { }", "char D = '{';", "/* ; } */");
  const type = fc.record({ attribute: fc.constantFrom("EventType", "EventTypes", "Other"), members: fc.array(member) });
  const property = fc.property(fc.array(type), (types) => {
    const lines = types.flatMap(({ attribute, members }) => [
      [`[${attribute}]`, false],
      ...["public class A", "{", ...members, "}"].map((line) => [line, attribute === "EventType"]),
    ]);
    const texts = lines.map(([line]) => line);
    expect(markAttributedLines(texts, "EventType")).toEqual(lines.map(([, isWithin]) => isWithin));
  });
  await fc.assert(property, { seed: 4 });
});
