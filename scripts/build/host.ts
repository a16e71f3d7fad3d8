import type { Plugin, RolldownOptions } from "rolldown";
import { resolvePackagePath } from "../../host/base/package-root.ts";
import { entryNames } from "../../host/workspace/entry-names.ts";
import { compileEagerly } from "./eager-functions.ts";
import { mcpDeclaration, stubAjv } from "./mcp.ts";
import { createPrecomputePlugin } from "./precomputed.ts";
import { emitSchemas } from "./schemas.ts";

const entryFactory = resolvePackagePath("host/extension/entry.ts");

/** `entry:<plugin>` is that plugin's Pi extension. */
const entryModules: Plugin = {
  name: "entry-modules",
  resolveId: (id) => (id.startsWith("entry:") ? id : null),
  load: (id) =>
    id.startsWith("entry:")
      ? `import { createExtension } from ${JSON.stringify(entryFactory)};
         export default createExtension(${JSON.stringify(id.slice("entry:".length))});`
      : null,
};

/** Parsers that libraries load for formats that we never give them: script configs, and functions in YAML. */
const stubUnusedParsers: Plugin = {
  name: "without-unused-parsers",
  resolveId: (id, importer = "") =>
    id === "esprima" ||
    (/cosmiconfig.dist.loaders/.test(importer) && /import-fresh|parse-json|js-yaml|typescript/.test(id))
      ? "\0unused"
      : null,
  load: (id) => (id === "\0unused" ? "" : null),
};

export default {
  input: {
    ...Object.fromEntries(entryNames.map((name) => [name, `entry:${name}`])),
    "cratis-pi": "host/commands/bin.ts",
    api: "host/api/index.ts",
    reaper: "host/process/reaper.ts",
    "subagent-child": "capabilities/subagent/child/extension.ts",
    "subagent-git-diff": "capabilities/subagent/child/git-diff.ts",
    testing: "host/testing/index.ts",
  },
  platform: "node",
  external: ["jiti"],
  // Packages that have both are tree-shaken only in their ES module form.
  resolve: { mainFields: ["module", "main"] },
  // Our modules have no effects on import, so one that imports the public API pays only for what it uses.
  treeshake: {
    moduleSideEffects: (id) => /commands.(bin|cli)\.ts$/.test(id) || (id.includes("node_modules") ? undefined : false),
  },
  // gray-matter's script engine, which `readMarkdown` refuses.
  checks: { eval: false },
  plugins: [
    entryModules,
    stubUnusedParsers,
    stubAjv,
    createPrecomputePlugin(),
    emitSchemas(),
    mcpDeclaration,
    compileEagerly(["start", "hints"]),
  ],
  output: {
    dir: "dist",
    cleanDir: true,
    minify: true,
    // Node decodes an ASCII file faster, and V8 keeps it in one byte for each character.
    charset: "ascii",
    chunkFileNames: "chunk-[name]-[hash].js",
    // Node pays for each file that it imports, so all that Pi's start needs is one chunk.
    codeSplitting: {
      groups: [
        { name: "start", test: /host.extension.entry\.ts$/ },
        { name: "hints", test: /host.kinds.skill.prompt-hints\.ts$/ },
        // In the API's chunk, these would make a subagent's start load the YAML and shell parsers.
        { name: "child-pi", test: /host.pi.(api-key|child-session|late-messages|pi-command)\.ts$/ },
      ],
    },
  },
} satisfies RolldownOptions;
