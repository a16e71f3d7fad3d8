import * as fc from "fast-check";
import { expect, test } from "vitest";
import { matchWords, splitIdentifier } from "../../../host/runtime/search/terms.ts";

test("ASCII text is split as it is beside a character that is not ASCII", async () => {
  const text = fc.string({ unit: fc.constantFrom(..."abZY09'#+_ -.") });
  const property = fc.property(text, (ascii) => {
    expect(matchWords(ascii)).toEqual(matchWords(`${ascii}…`));
    expect(splitIdentifier(ascii)).toEqual(splitIdentifier(`${ascii}…`).map((part) => part.replace("…", "")));
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
