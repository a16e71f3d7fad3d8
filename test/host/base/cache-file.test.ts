import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readCacheFile, writeCacheFile } from "../../../host/base/cache-file.ts";
import { createTestProject } from "../../support/project.ts";

test("a cache file returns any text that was stored", async () => {
  const file = join(createTestProject().root, "cache.json");
  const text = fc.string({ unit: fc.oneof(fc.constantFrom("\\", '"', "\ud800"), fc.string({ unit: "binary" })) });
  const property = fc.property(text, (value) => {
    writeCacheFile(file, JSON.stringify({ [value]: value }));
    expect(readCacheFile(file)).toEqual({ [value]: value });
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});
