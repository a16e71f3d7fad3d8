import { basename, dirname, join } from "node:path";
import { callText, realPath, type ToolEvent, targetPaths } from "@cratis/pi";

/** The effect of a tool call on one file or directory. */
export interface FileChange {
  /** `link` means that `path` is the target of a new link. */
  kind: "write" | "remove" | "link";
  /** An absolute path. */
  path: string;
  /** The new content, or the part of it that the call contains literally. */
  text: string;
  /** The file that is copied to `path`, if the command has only one source. */
  source?: string;
}

/** Returns a change for `path` and for its real path. Removing a symbolic link does not change the link's target. */
export function createChanges(path: string, kind: FileChange["kind"], text = ""): FileChange[] {
  const resolvedPath = kind === "remove" ? join(realPath(dirname(path)), basename(path)) : realPath(path);
  return [...new Set([path, resolvedPath])].map((variant) => ({ kind, path: variant, text }));
}

/** Returns the changes of a `write` or `edit` call. */
export const getToolChanges = (event: ToolEvent, cwd: string): FileChange[] =>
  targetPaths(event, cwd).flatMap((path) => createChanges(path, "write", callText(event)));
