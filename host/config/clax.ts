import { readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { ignoreErrors } from "../base/problems.ts";

/** Whether Clax is configured on this machine: `CLAX_BIN` is set, or the Clax home directory is not empty. */
export function hasClaxConfig(): boolean {
  if (process.env.CLAX_BIN) return true;
  const claxHome = process.env.CLAX_HOME || join(homedir(), ".clax");
  return ignoreErrors(() => readdirSync(claxHome).length > 0) ?? false;
}
