import { expect, test, vi } from "vitest";
import { isInside, relativePath } from "../../../host/base/paths.ts";
import { locateFiles } from "../../../host/plugins/files.ts";

vi.mock("node:path", async (original) => (await original()).win32);

test.each([
  ["C:\\Repo\\src\\a.ts", "src/a.ts", true],
  ["c:/repo/src/a.ts", "src/a.ts", true],
  ["C:\\Repo\\src/../../a.ts", "../a.ts", false],
  ["C:\\Repo2\\a.ts", "../Repo2/a.ts", false],
  ["D:\\Repo\\a.ts", "D:/Repo/a.ts", false],
  ["\\\\server\\Repo\\a.ts", "//server/Repo/a.ts", false],
])("from C:\\Repo, %s is %s", (path, expectedPath, expectedInside) => {
  expect([relativePath("C:\\Repo", path), isInside("C:\\Repo", path)]).toEqual([expectedPath, expectedInside]);
});

test.each([
  [".\\rules\\**\\*.md", "C:\\Repo\\rules", "**/*.md"],
  ["..\\tone (new).md", "C:\\tone (new).md", ""],
  ["D:\\Program Files (x86)\\rules\\*.md", "D:\\Program Files (x86)\\rules", "*.md"],
  ["\\\\server\\share\\rules\\*.md", "\\\\server\\share\\rules", "*.md"],
  ["rules\\@(a|b).md", "C:\\Repo\\rules", "@(a|b).md"],
])("the manifest's file %s resolves to %s", (file, path, glob) => {
  expect(locateFiles("C:\\Repo", file)).toEqual({ path, glob });
});
