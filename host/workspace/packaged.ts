// The build replaces this module with its values, so that no packaged manifest or front matter is read at run time.
import { pathToFileURL } from "node:url";
import { resolvePackagePath } from "../base/package-root.ts";
import { getKind } from "../kinds/index.ts";
import type { Plugin } from "../plugins/capability.ts";
import { loadManifest } from "../plugins/load-plugin.ts";
import { entryNames } from "./entry-names.ts";

export const packagedPlugins: Plugin[] = entryNames.map((name) =>
  loadManifest(resolvePackagePath(`manifest/${name}.json`), "packaged", { getKind }),
);

/** Imports the module of a packaged capability. */
export const importPackaged = (module: string): Promise<unknown> => import(pathToFileURL(module).href);
