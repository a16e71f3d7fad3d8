import { basename, delimiter, dirname, relative } from "node:path";
import { expect, test } from "vitest";
import { findProgram } from "../../../host/process/find-program.ts";

test("searches only the absolute PATH entries, including Windows's `Path` and quoted entries", () => {
  const [directory, name] = [dirname(process.execPath), basename(process.execPath)];
  expect(findProgram(name, { Path: ["", ".", `"${directory}"`].join(delimiter) })).toBe(process.execPath);
  expect(findProgram(name, { PATH: relative(".", directory) })).toBeUndefined();
  expect(findProgram(name, {})).toBeUndefined();
});
