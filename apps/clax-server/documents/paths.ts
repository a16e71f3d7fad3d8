import { checkPath } from "../../../capabilities/clax/protocol/document-paths.ts";
import { throwHttpError } from "../http/errors.ts";

export function throwInvalidArgument(message: string): never {
  throwHttpError(400, "invalid_argument", message);
}

export function validatePath(path: string, kind: "collection" | "document"): string {
  try {
    return checkPath(path, kind);
  } catch (error) {
    throwInvalidArgument((error as TypeError).message);
  }
}

export function splitPath(path: string): { collection: string; id: string } {
  const separatorIndex = validatePath(path, "document").lastIndexOf("/");
  return { collection: path.slice(0, separatorIndex), id: path.slice(separatorIndex + 1) };
}
