import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { collectProblem, ignoreErrors } from "../../../host/base/problems.ts";
import { createTemporaryDirectory } from "../../support/temporary-directory.ts";

test("only a system error is reported as an unreadable file", () => {
  const file = join(createTemporaryDirectory(), "missing.json");
  const problems = [];
  collectProblem(problems, file, () => readFileSync(file));
  collectProblem(problems, file, () => new Array(-1));
  expect(problems).toMatchObject([
    { code: "unreadable-file", file, cause: expect.stringContaining("ENOENT") },
    { code: "internal-error", file, cause: expect.stringContaining("Invalid array length") },
  ]);
});

test("ignoreErrors returns the result, or undefined after an error", () => {
  expect(["0", "{"].map((text) => ignoreErrors(() => JSON.parse(text)))).toEqual([0, undefined]);
});
