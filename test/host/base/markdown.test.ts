import * as fc from "fast-check";
import matter from "gray-matter";
import { expect, test } from "vitest";
import { readMarkdown } from "../../../host/base/markdown.ts";
import { normalizeFrontMatter, stripFrontMatter } from "../../../host/base/normalize-front-matter.ts";
import { readText } from "../../../host/base/text.ts";
import { createTestProject } from "../../support/project.ts";
import { runOptions } from "./arbitraries.ts";

const encodings = fc.constantFrom(
  (text: string) => text,
  (text: string) => text.replaceAll("\n", "\r"),
  (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
  (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le"),
);

test("readMarkdown and stripFrontMatter return the same body for every encoding", async () => {
  const project = createTestProject();
  const body = fc
    .array(fc.constantFrom("# Title", "", "---", "text: é", "- *item*"))
    .map((lines) => ["Start", ...lines].join("\n"));
  await fc.assert(
    fc.property(
      fc.constantFrom(
        "",
        "---\n---\n",
        "---\nglobs: *.ts\n---\n",
        "---\na: b\n--- \n\n",
        " \n\n---\nGlobs: *.ts\n---\n",
      ),
      body,
      encodings,
      (head, text, encode) => {
        project.write({ "a.md": encode(head + text) });
        expect(readMarkdown(project.path("a.md")).body).toBe(text.trim());
        expect(stripFrontMatter(readText(project.path("a.md")))).toBe(text.trim());
      },
    ),
    runOptions,
  );
});

test.each([
  ["Description: Use when: it fits", { description: "Use when: it fits" }],
  ["argument-hint: [file] [line]", { "argument-hint": "[file] [line]" }],
  ["tools: [read, grep] # no: more", { tools: ["read", "grep"] }],
  ["description: |\n  Use when:\n  - *it* fits", { description: "Use when:\n- *it* fits\n" }],
  ["description: For C# # to do: more", { description: "For C#" }],
  ["paths:\n- **/*.ts\n- {a,b}/*", { paths: ["**/*.ts", "{a,b}/*"] }],
  ["ApplyTo: *.sql", { ApplyTo: "*.sql" }],
])("parses the lenient front matter %j", (source, expected) => {
  expect(readMarkdown(createTestProject({ "a.md": `\n---\n${source}\n---\n` }).path("a.md")).frontMatter).toEqual(
    expected,
  );
});

test.each([
  [Buffer.from("One\ncafé", "latin1"), /a\.md:2: .* Save it as UTF-8/],
  [Buffer.from("One", "utf16le"), /a\.md:1: .* Save it as UTF-8/],
  ["\n\n---\na: b\nc: d: e\n---", /a\.md:5: The front matter/],
])("reports the line of an invalid encoding or front matter (%#)", (content, error) => {
  expect(() => readMarkdown(createTestProject({ "a.md": content }).path("a.md"))).toThrow(error);
});

const readFrontMatter = (source: string) =>
  readMarkdown(createTestProject({ "a.md": `---\n${source}\n---\n` }).path("a.md")).frontMatter;

test.each([
  ["Posts to #builds", "Posts to #builds"],
  ["Deploys.\n  Use when: asked", "Deploys. Use when: asked"],
  ["Deploys.\nUse when: asked", "Deploys.\nUse when: asked"],
  ['"Ship it" means deploy', '"Ship it" means deploy'],
  ['"Quoted: text" # a comment', "Quoted: text"],
  ["[WIP]", "[WIP]"],
  ['Helps.\nExamples:\n\n<example>\nuser: "Hi"\n</example>', 'Helps.\nExamples:\n\n<example>\nuser: "Hi"\n</example>'],
  ["|\n  Helps.\n<example>\nuser: Hi\n</example>", "Helps.\n<example>\nuser: Hi\n</example>\n"],
])("reads the description %j as its author sees it", (source, description) => {
  expect(readFrontMatter(`description: ${source}\nmodel: a`)).toEqual({ description, model: "a" });
});

test("a description of any words keeps its text and the keys after it", async () => {
  const word = fc.constantFrom(
    "a",
    "#b",
    "c:",
    '"d"',
    "it's",
    "`e`",
    "*f*",
    "[g]",
    "{h}",
    "@i",
    "- j",
    "&k",
    "%",
    "C:\\l",
  );
  const line = fc.array(word, { minLength: 1, maxLength: 5 }).map((words) => `${words.join(" ")} end`);
  await fc.assert(
    fc.property(fc.array(line, { minLength: 1, maxLength: 3 }), (lines) => {
      const text = `---\nname: a\ndescription: ${lines.join("\n  ")}\ntools: [b]\n---\n`;
      expect(matter(normalizeFrontMatter(text)).data).toEqual({
        name: "a",
        description: lines.join(" "),
        tools: ["b"],
      });
    }),
    runOptions,
  );
});
