import { readFileSync, rmSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Redactor } from "../../../../host/base/redactor.ts";
import { formatErrorCause } from "../../../../host/kinds/mcp-server/channel.ts";
import { toPortableTool } from "../../../../host/kinds/mcp-server/portable-schema.ts";
import { createTokenBucket } from "../../../../host/kinds/mcp-server/rate-limit.ts";
import { convertResult } from "../../../../host/kinds/mcp-server/results.ts";
import { parseToolList } from "../../../../host/kinds/mcp-server/tool-list.ts";
import { assignToolNames } from "../../../../host/kinds/mcp-server/tool-names.ts";

const getAssignedNames = (names, isTaken = (_name) => false) =>
  assignToolNames(
    "db",
    names.map((name) => ({ name })),
    isTaken,
  ).map(([name]) => name);

test("names are valid, distinct, and the same in any order", async () => {
  const name = fc.oneof(
    fc.stringMatching(/^[a._-]{1,3}$/),
    fc.string({ unit: "grapheme", minLength: 1 }),
    fc.string({ minLength: 1 }).map((tail) => "a".repeat(59) + tail),
  );
  await fc.assert(
    fc.property(fc.uniqueArray(name), (own) => {
      const names = getAssignedNames(own);
      for (const each of names) expect(each).toMatch(/^db_\w{1,61}$/);
      expect(new Set(names).size).toBe(own.length);
      expect(getAssignedNames(own.toReversed())).toEqual(names.toReversed());
    }),
    { seed: 5 },
  );
});

test("only an ambiguous or reserved name gets a hash suffix", () => {
  const matchHashedName = (stem) => expect.stringMatching(new RegExp(`^${stem}_[0-9a-f]{8}$`));
  expect(getAssignedNames(["get-sum", "a-b", "a_b", "theirs"], (name) => name === "db_theirs")).toEqual([
    "db_get_sum",
    matchHashedName("db_a_b"),
    "db_a_b",
    matchHashedName("db_theirs"),
  ]);
});

test("an invalid tool is skipped and the others are kept", () => {
  const inputSchema = { $schema: "http://json-schema.org/draft-07/schema#", type: "object" };
  const good = { name: "good", description: "d", inputSchema };
  const huge = { name: "huge", inputSchema: { ...inputSchema, description: "x".repeat(70_000) } };

  expect(parseToolList([null, { name: "bare" }, good, good, huge])).toEqual({
    tools: [{ ...good, inputSchema: { type: "object", properties: {} } }],
    skipped: ['""', '"bare"', '"good"', '"huge"'],
  });
  expect(() => parseToolList(Array(1001).fill(good))).toThrow("lists 1001 tools; the limit is 1000");
});

test("only schema keywords that would fail every call are removed", () => {
  const retained = {
    fine: { pattern: "^\\p{L}+$" },
    known: { $ref: "#/properties/fine" },
    pattern: { type: "string" },
  };
  const removed = { python: { pattern: "(?P<x>a)" }, loose: { pattern: "\\_" }, dangling: { $ref: "#/components/A" } };

  const { tools } = parseToolList([
    { name: "a", inputSchema: { type: "object", properties: { ...retained, ...removed } } },
  ]);

  expect(tools[0].inputSchema.properties).toEqual({ ...retained, python: {}, loose: {}, dangling: {} });
});

test.each(["", "a"])("truncation keeps surrogate pairs whole after the prefix %j", (prefix) => {
  const text = prefix + "😀".repeat(5000);
  const { tools, skipped } = parseToolList([
    { name: "a", description: text, inputSchema: { type: "object" } },
    { name: text },
  ]);

  for (const truncated of [tools[0].description, skipped[0], formatErrorCause(new Error(text))]) {
    expect(truncated.length).toBeLessThan(text.length);
    expect(truncated.isWellFormed()).toBe(true);
  }
});

test("a result keeps every kind of content", async () => {
  const image = { type: "image", data: "AAAA", mimeType: "image/png" };
  const { content } = await convertResult({
    content: [
      image,
      { type: "resource_link", name: "Guide", uri: "demo://guide" },
      { type: "resource", resource: { uri: "demo://note", text: "Hello" } },
      { type: "audio", data: Buffer.from("sound").toString("base64"), mimeType: "audio/wav" },
    ],
  });

  const [, file] =
    /^\[Guide\]\(demo:\/\/guide\)\ndemo:\/\/note:\nHello\n\[audio\/wav, 5 bytes, saved as (.*\.wav)\]$/.exec(
      content[0].text,
    );
  expect(readFileSync(file, "utf8")).toBe("sound");
  rmSync(file);
  expect(content.slice(1)).toEqual([image]);
  expect((await convertResult({ content: [], structuredContent: { a: 1 } })).content[0].text).toBe('{"a":1}');
});

test.each([
  [["1 row"], { rows: [{ id: 7 }] }, '1 row\n{"rows":[{"id":7}]}'],
  [['{ "b": 2, "a": 1 }', "Summary"], { a: 1, b: 2 }, '{ "b": 2, "a": 1 }\nSummary'],
  [["text"], { result: "text" }, "text"],
  [["1", "2"], { result: [1, 2] }, "1\n2"],
])("structured content is sent unless the texts %j contain it", async (texts, structuredContent, expected) => {
  const { content } = await convertResult({
    content: texts.map((text) => ({ type: "text", text })),
    structuredContent,
  });
  expect(content).toEqual([{ type: "text", text: expected }]);
});

test("an empty array as `properties` is an empty object", () => {
  const inputSchema = { type: "object", properties: { filter: { type: "object", properties: [] } } };
  const { tools } = parseToolList([
    { name: "a", inputSchema: { properties: [] } },
    { name: "b", inputSchema },
  ]);
  expect(tools.map((tool) => tool.inputSchema.properties)).toEqual([
    {},
    { filter: { type: "object", properties: {} } },
  ]);
});

test("a direct tool declares no combinator at the root of its schema", () => {
  const parameters = {
    type: "object",
    $defs: { byName: { properties: { name: { type: "string" }, key: { type: "string" } }, required: ["name"] } },
    anyOf: [{ properties: { key: { type: "number" } }, required: ["key"] }, { $ref: "#/$defs/byName" }],
    allOf: [{ properties: { table: { type: "string" } }, required: ["table"] }],
  };
  expect(toPortableTool({ description: "", parameters }).parameters).toEqual({
    type: "object",
    $defs: parameters.$defs,
    properties: {
      table: { type: "string" },
      key: { anyOf: [{ type: "number" }, { type: "string" }] },
      name: { type: "string" },
    },
    required: ["table"],
  });
});

test("a direct tool declares portable parameter names, and the server receives its own", async () => {
  const name = fc.oneof(
    fc.stringMatching(/^[$_a]{1,2}$/),
    fc.constant("$vectorSearch"),
    fc.string({ maxLength: 80, size: "max" }),
  );
  await fc.assert(
    fc.property(fc.uniqueArray(name), (names) => {
      const properties = Object.fromEntries(names.map((title) => [title, { title }]));
      const tool = toPortableTool({ description: "", parameters: { properties }, run: (args) => args });
      const declared = Object.entries(tool.parameters.properties);
      for (const [alias] of declared) expect(alias).toMatch(/^[\w.-]{1,64}$/);
      const received = tool.run(Object.fromEntries(declared));
      expect(received).toEqual(properties);
    }),
    { seed: 5 },
  );
});

test("a value is redacted in its URL and JSON encodings, and line by line", () => {
  const redactor = new Redactor();
  const value = 'first "line"\nsecond/line';
  redactor.addValue(value, "${KEY}");
  const texts = [value, encodeURIComponent(value), JSON.stringify(value)];
  expect(texts.map((text) => redactor.redactText(text))).toEqual(["${KEY}\n${KEY}", "${KEY}", '"${KEY}"']);
});

test("sustained output stays within the rate limit, and a burst exceeds it", () => {
  let now = 0;
  const exceedsRateLimit = createTokenBucket(() => now);
  for (; now < 3_600_000; now += 1000) expect(exceedsRateLimit(100_000, 500)).toBe(false);
  expect(exceedsRateLimit(50_000, 25_000)).toBe(true);
});
