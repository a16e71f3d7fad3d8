import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { isRecord, readText } from "@cratis/pi";
import { parse, TomlError } from "smol-toml";

function readSettings(file: string): Record<string, unknown> {
  try {
    return parse(readText(file), { integersAsBigInt: "asNeeded" });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The later lines of the message quote the file, which may contain secrets.
    const [cause] = error.message.split("\n", 1);
    throw new Error(`${file}:${error.line}: ${cause}. Correct that line; a path with backslashes needs single quotes.`);
  }
}

const getBinSetting = (table: unknown): unknown =>
  isRecord(table) ? Object.entries(table).find(([key]) => key.toLowerCase() === "bin")?.[1] : undefined;

/** A `bin` line appended to the file belongs to the last table, where Clax ignores it. */
function checkTables(file: string, settings: Record<string, unknown>): void {
  const [table] = Object.entries(settings).find(([, value]) => /[\\/]clax$/.test(String(getBinSetting(value)))) ?? [];
  if (table) throw new Error(`${file}: "bin" is under [${table}]. Move that line above the first table.`);
}

/** Reads the top-level `bin` setting from Clax's `config.toml`. Tables configure the daemon only. */
export function readConfiguredBinary(file: string): string | undefined {
  const settings = existsSync(file) ? readSettings(file) : {};
  const bin = getBinSetting(settings);
  if (bin === undefined) checkTables(file, settings);
  if (bin === undefined || (typeof bin === "string" && isAbsolute(bin))) return bin;
  throw new Error(`${file}: "bin" is not an absolute path. Give the absolute path of clax, or remove the line.`);
}
