import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { posix } from "node:path";
import { parseSync } from "rolldown/utils";
import { expect, test } from "vitest";
import { listFiles } from "../../host/base/walk.ts";
import packageJson from "../../package.json" with { type: "json" };
import { packagedTypes } from "../../scripts/types.ts";
import { resolveRepositoryPath } from "../support/pi-versions.ts";

const piPackage = "@earendil-works/pi-coding-agent";

/** A directory may import only directories on earlier lines. */
const layerOrders = {
  host: `base
    process
    shell
    pi
    config
    consent
    plugins
    plan
    api
    runtime
    kinds
    workspace
    testing
    commands
    extension`,
  "capabilities/clax": `protocol
    transport
    discovery
    session
    comments pages questions data queues
    tools commands`,
};

/** Every static, dynamic and `import("…").Type` import under `directory`. Relative targets start from the root. */
function listImports(directory: string) {
  const names = listFiles(resolveRepositoryPath(directory), { skip: [], follow: () => false });
  return names
    .filter((name) => /\.tsx?$/.test(name))
    .flatMap((name) => {
      const file = `${directory}/${name}`;
      const source = readFileSync(resolveRepositoryPath(file), "utf8");
      const declarations = parseSync(file, source).program.body.flatMap((node) =>
        node.source ? { specifier: node.source.value, isTypeOnly: node.importKind === "type" } : [],
      );
      const expressions = [...source.matchAll(/\bimport\("([^"]+)"/g)].map(([, specifier]) => ({ specifier }));
      return [...declarations, ...expressions].map(({ specifier, isTypeOnly }) => ({
        file,
        isTypeOnly,
        target: specifier.startsWith(".") ? `./${posix.join(posix.dirname(file), specifier)}` : specifier,
      }));
    });
}

const libraries = { ...packageJson.dependencies, ...packageJson.devDependencies };
const isLibrary = ({ target, isTypeOnly }) =>
  isBuiltin(target) || /^(@[^/]+\/)?[^/]+/.exec(target)[0] in libraries || (target === piPackage && isTypeOnly);
const isInOwnDirectory = ({ file, target }) => target.startsWith(`./${file.split("/", 2).join("/")}/`);

test.each([
  ["manifest", ({ target }) => /^(\.\/manifest\/|(bundled-)?typebox|json-schema-to-ts)/.test(target)],
  ["host", (each) => /^\.\/(host\/|manifest\/|package\.json)/.test(each.target) || isLibrary(each)],
  ["capabilities", (each) => isInOwnDirectory(each) || each.target === "@cratis/pi" || isLibrary(each)],
  [
    "apps",
    (each) => isInOwnDirectory(each) || each.target.startsWith("./capabilities/clax/protocol/") || isLibrary(each),
  ],
])("%s/ imports only what the layout allows, and Pi only for types", (directory, isAllowed) => {
  const imports = listImports(directory);
  expect(imports.length).toBeGreaterThan(5);
  expect(imports.filter((each) => !isAllowed(each))).toEqual([]);
});

test.each(Object.entries(layerOrders))("each directory of %s/ imports only earlier layers", (root, order) => {
  const layerIndexes = new Map(
    order.split("\n").flatMap((layer, index) => layer.match(/\S+/g).map((name) => [name, index] as const)),
  );
  const getDirectory = (path: string) => path.slice(root.length + 1).split("/")[0];
  const imports = listImports(root).filter(({ file }) => !file.endsWith("/manifest.types.ts"));
  expect(new Set(imports.map(({ file }) => getDirectory(file)))).toEqual(new Set(layerIndexes.keys()));
  const violations = imports
    .filter(({ target }) => target.startsWith(`./${root}/`) && !target.endsWith("/manifest.types.ts"))
    .filter(({ file, target }) => {
      const [from, to] = [getDirectory(file), getDirectory(target.slice(2))];
      return from !== to && !(layerIndexes.get(to) < layerIndexes.get(from));
    });
  expect(violations).toEqual([]);
});

test("the packaged plugins' types match their manifests; `npm run types` regenerates them", () => {
  expect(packagedTypes.length).toBeGreaterThan(0);
  for (const [file, source] of packagedTypes) expect(readFileSync(file, "utf8")).toBe(source);
});

test("property tests are awaited: an unawaited `fc.assert` lets its test pass before it has run", () => {
  const sources = listFiles(resolveRepositoryPath("test"), { skip: ["installs"], follow: () => false })
    .filter((name) => name.endsWith(".test.ts"))
    .map((name) => ({ name, source: readFileSync(resolveRepositoryPath(`test/${name}`), "utf8") }));
  expect(sources.filter(({ source }) => /^\s*fc\.assert\(/m.test(source)).map(({ name }) => name)).toEqual([]);
});
