import { join } from "node:path";
import { writeAtomically } from "../base/atomic-write.ts";
import { resolvePackagePath } from "../base/package-root.ts";
import { confinePath } from "../base/paths.ts";
import { readText } from "../base/text.ts";
import { getBoundary, type Locations, resolveUserPath } from "../config/locations.ts";
import type { Origin } from "../config/origin.ts";

/** Relative to `.cratis`. Committed files refer to this Git-ignored directory, because the package's path differs between machines. */
export const editorDirectory = ".editor";

/** Writes the JSON Schemas and the TypeScript `paths` that an editor needs for the `ai.json` and plugins of `origin`. */
export function writeEditorFiles(locations: Locations, origin: Origin = "project"): void {
  const directory =
    origin === "project"
      ? join(locations.projectRoot, ".cratis", editorDirectory)
      : resolveUserPath(locations, editorDirectory);
  const getTypesPath = (module: string): string => resolvePackagePath(`dist/types/host/${module}/index.d.ts`);
  const paths = { "@cratis/pi": [getTypesPath("api")], "@cratis/pi/testing": [getTypesPath("testing")] };
  const files = {
    ".gitignore": "*\n",
    "tsconfig.paths.json": `${JSON.stringify({ compilerOptions: { paths } }, null, 2)}\n`,
    "ai.schema.json": readText(resolvePackagePath("dist/schemas/ai.schema.json")),
    "manifest.schema.json": readText(resolvePackagePath("dist/schemas/manifest.schema.json")),
  };
  for (const [name, text] of Object.entries(files))
    writeAtomically(confinePath(join(directory, name), getBoundary(locations, origin)), text);
}
