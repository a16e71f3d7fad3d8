import * as fc from "fast-check";
import { expect, test } from "vitest";
import { truncateText } from "../../../host/base/truncate.ts";
import { runOptions } from "./arbitraries.ts";

test("truncateText returns the longest well-formed prefix within the limit", async () => {
  const characters = fc.array(fc.constantFrom("a", "😀"));
  await fc.assert(
    fc.property(characters, fc.nat(12), (parts, maxLength) => {
      const prefixes = parts.map((_part, index) => parts.slice(0, index + 1).join(""));
      expect(truncateText(parts.join(""), maxLength)).toBe(
        prefixes.findLast(({ length }) => length <= maxLength) ?? "",
      );
    }),
    runOptions,
  );
});
