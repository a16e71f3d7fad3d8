import { readFile, stat } from "node:fs/promises";
import { messageOf, resolvePath } from "@cratis/pi";
import { throwClaxError } from "../transport/errors.ts";
import { checkSize, type SizeLimit } from "../transport/size-limits.ts";

export interface LocalFile {
  path: string;
  size: number;
}

function throwUnreadable(path: string, cause: unknown): never {
  throwClaxError("file_unreadable", `${path} cannot be read: ${messageOf(cause)}`, { path });
}

/** Resolves `pathArgument` against `cwd`, and checks the file's size against `limit` without reading it. */
export async function resolveLocalFile(pathArgument: string, cwd: string, limit: SizeLimit): Promise<LocalFile> {
  const path = resolvePath(pathArgument.replace(/^@/, ""), cwd);
  const stats = await stat(path).catch((error: unknown) => throwUnreadable(path, error));
  if (!stats.isFile()) throwUnreadable(path, "the path is not a regular file");
  checkSize(path, stats.size, limit);
  return { path, size: stats.size };
}

export const readLocalFile = ({ path }: LocalFile): Promise<Buffer> =>
  readFile(path).catch((error: unknown) => throwUnreadable(path, error));
