import { hash } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { ClaxHome } from "../home.ts";
import { readVersionLine } from "./run-binary.ts";

export const getChecksumPath = (binary: string): string => `${binary}.sha256`;

/** Whether `binary` is the unmodified release `version`. The checksum is verified before the binary runs. */
export async function isIntactRelease(binary: string, version: string, signal?: AbortSignal): Promise<boolean> {
  try {
    const [bytes, checksum] = await Promise.all([readFile(binary), readFile(getChecksumPath(binary), "utf8")]);
    return hash("sha256", bytes) === checksum.trim() && (await readVersionLine(binary, signal)) === `clax ${version}`;
  } catch {
    return false;
  }
}

export const compareVersions = (a: string, b: string): number => a.localeCompare(b, "en", { numeric: true });

/** Returns the versions of the releases that are installed in `home`, newest first. */
export function listInstalledVersions({ releases }: ClaxHome): string[] {
  const names = existsSync(releases) ? readdirSync(releases) : [];
  return names
    .filter((name) => /^\d+\.\d+\.\d+$/.test(name) && existsSync(join(releases, name, "clax")))
    .sort((a, b) => compareVersions(b, a));
}
