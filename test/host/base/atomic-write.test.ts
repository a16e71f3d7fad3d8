import { readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { writeAtomically } from "../../../host/base/atomic-write.ts";
import { stubPlatform } from "../../support/platform.ts";
import { createTemporaryDirectory } from "../../support/temporary-directory.ts";

vi.mock("node:fs", async (importOriginal) => {
  const fs = await importOriginal();
  return { ...fs, renameSync: vi.fn(fs.renameSync) };
});

test.each([
  ["win32", "EPERM", 2, "new"],
  ["win32", "EBUSY", 1, "new"],
  ["win32", "EPERM", 100, "old"],
  ["win32", "ENOSPC", 1, "old"],
  ["linux", "EPERM", 1, "old"],
])("on %s, a rename that fails with %s %i times leaves the %s content", (platform, code, failureCount, expected) => {
  const directory = createTemporaryDirectory();
  const file = join(directory, "a.txt");
  const rename = vi.mocked(renameSync).mockReset();
  writeAtomically(file, "old");
  stubPlatform(platform);
  for (let index = 0; index < failureCount; index++) {
    rename.mockImplementationOnce(() => {
      throw Object.assign(new Error(code), { code });
    });
  }
  if (expected === "new") writeAtomically(file, "new");
  else expect(() => writeAtomically(file, "new")).toThrow(code);
  expect([readFileSync(file, "utf8"), readdirSync(directory)]).toEqual([expected, ["a.txt"]]);
});
