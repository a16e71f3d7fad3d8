import { join } from "node:path";
import { createJiti } from "jiti";
import * as api from "../api/index.ts";
import { cliCommand } from "../base/package-root.ts";
import { matchFiles } from "../plugins/files.ts";
import * as testing from "../testing/index.ts";
import { parseSingleName } from "./arguments.ts";
import type { HostCommand } from "./environment.ts";

/** Imports the test files with `@cratis/pi` provided, so that they need no install. `node:test` runs and reports them. */
export const runTest: HostCommand = async (args, environment) => {
  const name = parseSingleName(args);
  if (!environment.isShell) throw new Error(`Tests run in a shell: ${cliCommand("test <name>")}`);
  // This runs code without consent, so the user must name the plugin explicitly.
  if (!name) throw new Error(`The plugin name is missing. Run: ${cliCommand("test <name>")}`);
  const { plugins } = await environment.loadWorkspace();
  const files = plugins
    .filter((plugin) => plugin.name === name && plugin.origin !== "packaged")
    .flatMap(({ directory }) =>
      matchFiles(directory, "**/*.test.{ts,js,mjs}", undefined).map((file) => join(directory, file)),
    );
  if (files.length === 0) throw new Error(`No plugin named "${name}" has a *.test.ts file.`);
  const jiti = createJiti(import.meta.url, {
    virtualModules: { "@cratis/pi": api, "@cratis/pi/testing": testing },
    fsCache: false,
  });
  for (const file of files) await jiti.import(file);
  return { text: "" };
};
