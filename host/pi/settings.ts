import { existsSync } from "node:fs";
import { join } from "node:path";
import { isRecord, readJson } from "../base/json.ts";
import { ignoreErrors } from "../base/problems.ts";

/** Returns the settings in `piDirectory`, or none if the file is missing or invalid, which Pi reports itself. */
export function readPiSettings(piDirectory: string): Record<string, unknown> {
  const file = join(piDirectory, "settings.json");
  const settings = existsSync(file) && ignoreErrors(() => readJson(file).value);
  return isRecord(settings) ? settings : {};
}
