// Generates the packaged plugins' types, as `cratis-pi types` does for external plugins.
import { writeFileSync } from "node:fs";
import { resolvePackagePath } from "../host/base/package-root.ts";
import { generateTypes, typesFileName } from "../host/commands/types.ts";
import { getKind } from "../host/kinds/index.ts";
import type { Capability } from "../host/plugins/capability.ts";
import { packagedPlugins } from "../host/workspace/packaged.ts";

const hasTypes = (capability: Capability): boolean =>
  getKind(capability).getArgumentsSchema !== undefined ||
  ("module" in capability && Object.keys(capability.options).length > 0);

export const packagedTypes: [file: string, source: string][] = packagedPlugins
  .filter(({ capabilities }) => capabilities.some(hasTypes))
  .map((plugin) => [resolvePackagePath(`capabilities/${plugin.name}/${typesFileName}`), generateTypes(plugin)]);

if (process.argv.includes("--write")) for (const [file, source] of packagedTypes) writeFileSync(file, source);
