import { existsSync, readFileSync } from "node:fs";
import { writeAtomically } from "../base/atomic-write.ts";
import { isRecord } from "../base/json.ts";
import { ignoreErrors, ProblemError } from "../base/problems.ts";

const formatVersion = 1;

/** Validating a schema instead would cost each start 10 µs for each stored value. */
export const isRecordWithKeys = (value: unknown, keys: string[]): boolean =>
  isRecord(value) && keys.every((key) => key in value);

/** Reads a file of the consent store, if it exists. Throws if `isValid` fails or the file has a newer version. */
export function readVersionedFile<Content>(
  file: string,
  isValid: (stored: Partial<Content>) => boolean,
): Content | undefined {
  if (!existsSync(file)) return undefined;
  const text = readFileSync(file, "utf8");
  const stored = ignoreErrors(() => JSON.parse(text) as Content & { version?: number });
  if (stored?.version === formatVersion && isValid(stored)) return stored;
  const [cause, fix] =
    Number(stored?.version) > formatVersion
      ? [
          `A newer @cratis/pi wrote this consent store: its version is ${stored?.version}, expected ${formatVersion}.`,
          "Update @cratis/pi, or run `untrust` and consent again.",
        ]
      : ["The consent store is damaged.", "Run `untrust`, then consent again."];
  throw new ProblemError({ code: "consent-store", file, cause, fix });
}

export const writeVersionedFile = (file: string, content: object): void =>
  writeAtomically(file, `${JSON.stringify({ version: formatVersion, ...content }, null, 2)}\n`, 0o600);
