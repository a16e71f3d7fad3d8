import { symlinkSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { isInside, realPath, relativePath } from "../../../host/base/paths.ts";
import { createTestProject } from "../../support/project.ts";
import { createPathArbitrary, runOptions } from "./arbitraries.ts";

test("relativePath agrees with node:path", async () => {
  const directory = resolve("top");
  await fc.assert(
    fc.property(createPathArbitrary("a", ".", "..", "", "..a", "top"), (rest) => {
      const path = directory + sep + rest;
      expect(relativePath(directory, path)).toBe(relative(directory, path).replaceAll(sep, "/"));
    }),
    { ...runOptions, numRuns: 500 },
  );
});

test("realPath resolves dangling links and link cycles, and isInside normalizes paths", () => {
  const project = createTestProject({ "real/a": "" });
  symlinkSync(project.path("real"), project.path("directory"), "junction");
  symlinkSync("directory/new", project.path("dangling"));
  symlinkSync("loop", project.path("loop"));
  expect(["directory/x/y", "dangling", "loop"].map((path) => realPath(project.path(path)))).toEqual(
    ["real/x/y", "real/new", "loop"].map((path) => project.path(path)),
  );
  expect(
    ["..a", "a/..", "../project2", "a/../.."].map((path) => isInside(project.root, `${project.root}/${path}`)),
  ).toEqual([true, true, false, false]);
});
