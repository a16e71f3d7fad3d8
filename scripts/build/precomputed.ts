import { resolve } from "node:path";
import type { Plugin } from "rolldown";
import { escapeNonAscii } from "../../host/base/cache-file.ts";
import { resolvePackagePath } from "../../host/base/package-root.ts";
import { relativePath } from "../../host/base/paths.ts";
import { formatProblem } from "../../host/base/problems.ts";
import { packContent } from "../../host/plugins/packed-content.ts";
import { packagedPlugins } from "../../host/workspace/packaged.ts";
import * as aiJson from "../../manifest/schema/ai-json.ts";
import * as catalogs from "../../manifest/schema/catalogs.ts";
import * as entries from "../../manifest/schema/entries.ts";
import * as manifest from "../../manifest/schema/manifest.ts";

const quote = JSON.stringify;
const root = resolve(resolvePackagePath(""));

/** In a chunk, this data would be read twice at each start: from the source, and from Node's compile cache. */
const packagedFile = "packaged-plugins.json";

/** Returns the validated packaged plugins, with placeholders for the package root and the path separator. */
function serializePackagedPlugins(): string {
  const problems = packagedPlugins.flatMap((plugin) => plugin.problems);
  if (problems.length > 0) throw new Error(problems.map(formatProblem).join("\n"));
  const json = quote(packagedPlugins.map(packContent), (_key, value) =>
    typeof value === "string" && value.startsWith(root)
      ? `<root>${relativePath(root, value).replaceAll("/", "<sep>")}`
      : value,
  );
  // V8 keeps an ASCII text in one byte for each character.
  return escapeNonAscii(json);
}

/** Returns a module with the packaged plugins, whose paths resolve against the installed package root. */
function generatePackagedModule(): string {
  const modules = packagedPlugins.flatMap(({ capabilities }) =>
    capabilities.flatMap((capability) => ("module" in capability && capability.module) || []),
  );
  const cases = [...new Set(modules)].map(
    (module) => `case resolvePackagePath(${quote(relativePath(root, module))}): return import(${quote(module)});`,
  );
  return `import { resolvePackagePath } from "../base/package-root.ts";
    import { unpackContent } from "../plugins/packed-content.ts";
    import { readFileSync } from "node:fs";
    import { sep } from "node:path";
    const replacePlaceholder = (json, placeholder, text) => json.split(placeholder).join(JSON.stringify(text).slice(1, -1));
    const template = readFileSync(resolvePackagePath("dist/${packagedFile}"), "utf8");
    export const packagedPlugins = JSON.parse(replacePlaceholder(replacePlaceholder(template, "<sep>", sep), "<root>", resolvePackagePath(""))).map(unpackContent);
    export function importPackaged(module) { switch (module) { ${cases.join("\n")} } }`;
}

const createJsonModuleGenerator = (exports: object) => (): string =>
  Object.entries(exports)
    .map(([name, schema]) => `export const ${name} = /* @__PURE__ */ JSON.parse(${quote(quote(schema))});`)
    .join("\n");

/** Replaces modules with their values, so that neither typebox's builder nor a packaged manifest loads at run time. */
export function createPrecomputePlugin(): Plugin {
  const sources = new Map([
    ["host/workspace/packaged.ts", generatePackagedModule],
    ["manifest/schema/ai-json.ts", createJsonModuleGenerator(aiJson)],
    ["manifest/schema/catalogs.ts", createJsonModuleGenerator(catalogs)],
    ["manifest/schema/entries.ts", createJsonModuleGenerator(entries)],
    ["manifest/schema/manifest.ts", createJsonModuleGenerator(manifest)],
  ]);
  // By relative path: on Windows the bundler and Node may spell the drive letter in different cases.
  return {
    name: "precomputed",
    load: (id) => sources.get(relativePath(root, id))?.() ?? null,
    generateBundle() {
      this.emitFile({ type: "asset", fileName: packagedFile, source: serializePackagedPlugins() });
    },
  };
}
