import * as fc from "fast-check";
import { expect, test } from "vitest";
import { applyJsonEdit } from "../../../host/base/json-edit.ts";
import { runOptions, word } from "./arbitraries.ts";

test("editing JSON sets the one value and keeps every other", async () => {
  const value = fc.record(
    { other: fc.dictionary(word, fc.integer()), capabilities: fc.dictionary(word, fc.boolean()) },
    { requiredKeys: [], noNullPrototype: true },
  );
  await fc.assert(
    fc.property(value, fc.constantFrom(0, 2, 4, "\t"), word, (before, indent, key) => {
      const text = applyJsonEdit(JSON.stringify(before, null, indent), [["capabilities", key], true]);
      const after = { ...before, capabilities: { ...before.capabilities, [key]: true } };
      expect(JSON.parse(text)).toEqual(after);
      if (indent && text.startsWith(`{\n${indent === "\t" ? indent : " ".repeat(indent)}"`))
        expect(text).toBe(JSON.stringify(after, null, indent));
    }),
    { ...runOptions, numRuns: 300 },
  );
});

test.each([
  ["{}\n", '{\n  "a": {\n    "b": 1\n  }\n}\n'],
  ['{ "x": [1, 2] }', '{ "x": [1, 2], "a": {"b":1} }'],
  ['{\n  "a": {\n    "x": 0 // why\n  }\n}', '{\n  "a": {\n    "x": 0, // why\n    "b": 1\n  }\n}'],
  ['{ "a": {\n  "x": 0, /* , */\n} }', '{ "a": {\n  "x": 0, /* , */\n  "b": 1\n} }'],
  ['{ "a": { // none yet\n} }', '{ "a": { // none yet\n  "b": 1\n} }'],
  ['{\r  "x": 0 // why\r}', '{\r  "x": 0, // why\r  "a": {\r    "b": 1\r  }\r}'],
  ['{ "a": { "b": 0 }, "A": { "B": 0 } }', '{ "a": { "b": 0 }, "A": { "B": 1 } }'],
])("editing %j keeps its layout and comments", (before, after) => {
  expect(applyJsonEdit(before, [["a", "b"], 1])).toBe(after);
});
