import * as fc from "fast-check";
import { expect, test } from "vitest";
import { splitList } from "../../../host/base/front-matter.ts";
import { runOptions, word } from "./arbitraries.ts";

test("a comma-separated list splits back into its globs without splitting brace sets", async () => {
  const braces = fc.array(word, { minLength: 1 }).map((words) => `{${words.join(",")}}`);
  const glob = fc.array(fc.oneof(word, braces, fc.constant("**/")), { minLength: 1 }).map((parts) => parts.join(""));
  await fc.assert(
    fc.property(fc.array(glob), fc.constantFrom(",", ", ", " , "), (globs, comma) => {
      expect(splitList(globs.join(comma))).toEqual(globs);
    }),
    runOptions,
  );
});
