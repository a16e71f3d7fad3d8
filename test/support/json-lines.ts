import { existsSync, readFileSync } from "node:fs";

/** Parses the complete lines of `file`, which another process may not have created or finished writing. */
export const readJsonLines = (file: string) =>
  (existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : []).map((line) => JSON.parse(line));
