import { existsSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createPlaceholders, getPluginDataDirectory } from "../../../host/base/plugin-data.ts";
import { escapeVariables, expandPlaceholders, expandVariables, listVariables } from "../../../host/base/variables.ts";
import { createTemporaryDirectory } from "../../support/temporary-directory.ts";

const context = {
  subject: '"env.KEY" of acme/server',
  environment: { TOKEN: "s3cret", EMPTY: "", NESTED: "${TOKEN}$$" },
  placeholders: { pluginRoot: "/plugins/$&" },
};

test.each([
  ["Bearer ${TOKEN}", "Bearer s3cret"],
  ["${TOKEN:-other} ${UNSET:-other} ${EMPTY:-other} <${EMPTY}> <${UNSET:-}>", "s3cret other other <> <>"],
  ["$${TOKEN} $$$$ $TOKEN ${1} ${", "${TOKEN} $$ $TOKEN ${1} ${"],
  ["${NESTED}", "${TOKEN}$$"],
  ["${UNSET:-${pluginRoot}/cache}", "/plugins/$&/cache"],
  ["${constructor:-none}", "none"],
])("%s expands to %s", (text, expected) => {
  expect(expandVariables(text, context)).toBe(expected);
});

test("an unset variable is an error that names it and shows no value", () => {
  const expand = () => expandVariables("literal-secret ${TOKEN} ${UNSET}", context);
  expect(expand).toThrow('The environment variable UNSET is not set, and "env.KEY" of acme/server needs it.');
  expect(expand).not.toThrow(/secret|s3cret/);
});

test("an escaped text expands to itself and names no variable", async () => {
  const text = fc.string({ unit: fc.constantFrom("$", "{", "}", ":-", "TOKEN", " ") });
  const property = fc.property(text, (literal) => {
    expect(expandVariables(escapeVariables(literal), context)).toBe(literal);
    expect(listVariables(escapeVariables(literal))).toEqual([]);
  });
  await fc.assert(property, { seed: 14 });
});

test("listVariables omits placeholders and escaped references", () => {
  expect(listVariables("${A} $${B} ${pluginData}", "${C:-${D}} ${A}")).toEqual(["A", "C", "D"]);
});

test("arguments expand placeholders only, and the data directory is created on use", () => {
  const locations = { agentDir: createTemporaryDirectory(), projectRoot: "/project" };
  const capability = { plugin: "acme", origin: "project", directory: "/plugin" };
  const placeholders = createPlaceholders(capability, locations);
  const dataDirectory = getPluginDataDirectory(capability, locations);
  expect(expandPlaceholders("${pluginRoot} ${PATH} $$", placeholders)).toBe("/plugin ${PATH} $$");
  expect(existsSync(dataDirectory)).toBe(false);
  expect(expandPlaceholders("${pluginData}", placeholders)).toBe(dataDirectory);
  expect(existsSync(dataDirectory)).toBe(true);
  expect(getPluginDataDirectory(capability, { ...locations, projectRoot: "/other" })).not.toBe(dataDirectory);
});
