import { sep } from "node:path";
import { fileURLToPath } from "node:url";

// This source file is two directories below the package root, and every bundled chunk is one.
const packageRoot = fileURLToPath(new URL(import.meta.url.endsWith(".ts") ? "../.." : "..", import.meta.url));

export const resolvePackagePath = (path: string): string => packageRoot + path.replaceAll("/", sep);

/** Returns a `cratis-pi` command line with the script's absolute path, because `pi install` adds nothing to `PATH`. */
export const cliCommand = (args: string): string => `node "${resolvePackagePath("dist/cratis-pi.js")}" ${args}`;
