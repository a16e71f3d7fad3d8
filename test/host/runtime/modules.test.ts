import { expect, test } from "vitest";
import { PluginModules } from "../../../host/runtime/plugin-modules.ts";
import { createTestProject } from "../../support/project.ts";

function createImporter(files: Record<string, string>) {
  const project = createTestProject(files);
  const modules = new PluginModules(() => undefined, project.path("cache"));
  return async (name: string) => (await modules.import(project.path(name))).default;
}

test("a syntax error names its file and line, also in an imported module", async () => {
  const load = createImporter({
    "a.ts": 'import b from "./b.ts";\nexport default b;',
    "b.ts": "const a = 1;\n\nexport default {;",
  });
  await expect(load("a.ts")).rejects.toThrow(/b\.ts:3: The module has a syntax error/);
});

test("a module that never finishes loading does not block other imports", async () => {
  const load = createImporter({ "stuck.ts": "await new Promise(() => {});", "fine.ts": "export default 1;" });
  void load("stuck.ts");
  expect(await load("fine.ts")).toBe(1);
});

test("concurrent imports share one evaluation of a slow module", async () => {
  const load = createImporter({
    "slow.ts": "await new Promise((done) => setTimeout(done, 5));\nexport const id = Math.random();",
    "a.ts": 'export default async () => (await import("./slow.ts")).id;',
    "b.ts": 'import { id } from "./slow.ts";\nexport default id;',
  });
  const importLazily = await load("a.ts");
  const ids = await Promise.all([importLazily(), importLazily(), load("b.ts")]);
  expect(ids).toEqual(Array(3).fill(expect.closeTo(ids[0], 15)));
});

test("an import cycle loads concurrently from both modules, and CommonJS and JSON load too", async () => {
  const load = createImporter({
    "a.ts": 'import b from "./b.ts";\nexport const name = "a";\nexport default () => b();',
    "b.ts":
      'import { name } from "./a.ts";\nimport c from "./c.cjs";\nexport default () => name + c.d + c.where.slice(-6);',
    "c.cjs": 'module.exports = { d: require("./d.json"), where: require.resolve("./d.json") };',
    "d.json": '" from "',
  });
  const [a] = await Promise.all([load("a.ts"), load("b.ts")]);
  expect(a()).toBe("a from d.json");
});

test("JSON loads once and is blamed for its own expectedErrors, and a failed require never gives half a module", async () => {
  const load = createImporter({
    "twice.cjs": 'exports.default = require("./d.json") === require("./d.json");',
    "d.json": "{}",
    "bad.json": "{\n  a\n}",
    "half.cjs": 'exports.default = 1;\nthrow new Error("halfway");',
    "retry.cjs": 'try { require("./half.cjs"); } catch {}\nmodule.exports = require("./half.cjs");',
  });
  expect(await load("twice.cjs")).toBe(true);
  await expect(load("bad.json")).rejects.toThrow(/bad\.json:2: The file is not valid JSON/);
  await expect(load("retry.cjs")).rejects.toThrow("halfway");
});
