import { lstatSync, mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { writeAtomically } from "@cratis/pi";

/** Writes a file that only this user can read, and never through a symbolic link. */
export function writePrivateFile(file: string, content: string | Uint8Array): void {
  const directory = dirname(file);
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  if (lstatSync(directory).isSymbolicLink()) throw new Error(`${directory} is a symbolic link`);
  if (lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(file);
  writeAtomically(file, content, 0o600);
}
