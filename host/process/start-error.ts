import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { ignoreErrors } from "../base/problems.ts";
import type { SpawnOptions } from "./process-tree.ts";

const createError = (code: string, message: string): Error => Object.assign(new Error(message), { code });

export const createNotFoundError = (command: string): Error =>
  createError("ENOENT", `"${command}" was not found; install it, or put it on PATH.`);

/** Names the cause of a failed start. The system also reports ENOENT for a missing `cwd` or interpreter. */
export async function explainStartError(
  error: NodeJS.ErrnoException,
  command: string,
  { cwd = ".", env = process.env }: SpawnOptions,
): Promise<Error> {
  const { code } = error;
  if (code === "EACCES")
    return createError(code, `"${command}" is not executable; run chmod +x on it, or start it with its interpreter.`);
  if (code !== "ENOENT") return error;
  if (!existsSync(cwd)) return createError(code, `The working directory ${cwd} of "${command}" does not exist.`);
  const { findProgram } = await import("./find-program.ts");
  const file = /[\\/]/.test(command) ? resolve(cwd, command) : findProgram(command, env);
  const [, interpreter, carriageReturn] =
    /^#! *(\S+)(\r?)/.exec(ignoreErrors(() => readFileSync(file ?? "", "utf8")) ?? "") ?? [];
  if (!interpreter) return createNotFoundError(command);
  return createError(
    code,
    carriageReturn
      ? `"${command}" has CRLF line endings, so its interpreter is not found; save it with LF.`
      : `"${command}" needs the interpreter ${interpreter}, which was not found; install it, or correct the first line.`,
  );
}
