import * as fc from "fast-check";
import { expect, test } from "vitest";
import { packContent, unpackContent } from "../../../host/plugins/packed-content.ts";

const path = fc.constantFrom("/a", "/b");
const list = fc.constantFrom([], ["name"]);
const capability = fc.record(
  {
    ...{ plugin: fc.constantFrom("one", "two"), origin: fc.constantFrom("project", "personal") },
    ...{ directory: path, source: path, file: path, boundary: path },
    ...{ when: list, unless: list, needsConsent: list, requiredOptions: list },
    options: fc.constantFrom({}, { name: { type: "string" } }),
  },
  { requiredKeys: ["plugin", "origin", "directory", "source", "when", "unless", "needsConsent", "options"] },
);

test("packed content is restored from JSON with each capability's own values", async () => {
  const property = fc.property(fc.array(capability, { maxLength: 4 }), (capabilities) => {
    const content = structuredClone({ directory: "/a", inputs: [], problems: [], capabilities });
    const json = JSON.stringify(packContent(content));
    expect(unpackContent(JSON.parse(json))).toEqual(content);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
