import { type Stats, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { ToolResultEvent, ToolResultEventResult } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../base/json.ts";
import { expandHome, isInside, realPath, relativePath } from "../base/paths.ts";
import { ignoreErrors } from "../base/problems.ts";
import { findWorktreeCounterpart } from "../base/worktrees.ts";
import type { WordPath } from "./command.ts";

/** A `tool_call` or `tool_result` event. */
export interface ToolEvent {
  toolName: string;
  input: object;
}

interface CallDirectories {
  cwd: string;
  projectRoot: string;
}

/** Pi's tools whose `path` is one file. */
export const fileTools: readonly string[] = ["read", "write", "edit"];
const maxShellFiles = 10;

const getInput = ({ input }: ToolEvent): Record<string, unknown> => input as Record<string, unknown>;

const getPathArgument = (event: ToolEvent): unknown => getInput(event).path ?? getInput(event).file_path;

/** Returns the command of a shell tool call, or `undefined` for any other tool. */
export function commandOf(event: ToolEvent): string | undefined {
  const { command } = getInput(event);
  return ["bash", "powershell"].includes(event.toolName) && typeof command === "string" ? command : undefined;
}

/** Returns the command or the written text of a call; for other tools, the arguments as JSON. */
export function callText(event: ToolEvent): string {
  const { content, edits } = getInput(event);
  if (event.toolName === "write") return String(content);
  if (event.toolName !== "edit") return commandOf(event) ?? JSON.stringify(event.input);
  return [event.input, edits]
    .flat()
    .flatMap((edit) => (isRecord(edit) && edit.newText) || [])
    .join("\n");
}

/** Makes a path absolute as Pi's tools do, with `~`, `file:` URLs and, on Windows, Git Bash's `/c/`. */
export function resolvePath(path: string, cwd: string): string {
  if (path.startsWith("file://")) return ignoreErrors(() => fileURLToPath(path)) ?? resolve(cwd, path);
  const native = process.platform === "win32" ? path.replace(/^\/(?:mnt\/|cygdrive\/)?([a-z])(?:\/|$)/i, "$1:/") : path;
  return resolve(cwd, expandHome(native));
}

/**
 * Returns the absolute paths that a call's `path` may refer to. There can be two: depending on the Pi version and the
 * tool, Pi may strip a leading `@` and normalize Unicode spaces.
 */
export function targetPaths(event: ToolEvent, cwd: string): string[] {
  const path = getPathArgument(event);
  if (typeof path !== "string") return [];
  const normalized = path.replace(/^@/, "").replace(/[\u00A0\u2000-\u200A\u202F\u205F\u3000]/g, " ");
  return [...new Set([normalized, path])].map((variant) => resolvePath(variant, cwd));
}

const statPath = (path: string): Stats | undefined => ignoreErrors(() => statSync(path, { throwIfNoEntry: false }));

// Cached, because Node resolves the module again on each `import()`.
let shellModule: Promise<typeof import("./index.ts")> | undefined;

/** Returns the call's `path`, or the words of its command that `selectShellPaths` takes for paths. */
async function listCallPaths(
  event: ToolEvent,
  cwd: string,
  selectShellPaths: typeof selectExistingFiles,
): Promise<string[]> {
  if (commandOf(event) === undefined) return targetPaths(event, cwd);
  shellModule ??= import("./index.ts");
  return selectShellPaths((await shellModule).listShellWordPaths(event, cwd), cwd);
}

function selectExistingFiles(words: Iterable<WordPath>, _cwd: string): string[] {
  const files = new Set<string>();
  for (const { word, path } of words) {
    if (/[./]/.test(word) && statPath(path)?.isFile() && files.add(path).size === maxShellFiles) break;
  }
  return [...files];
}

/** Includes directories and the files that the command may create, but no URL or sentence. */
const selectPossiblePaths = (words: Iterable<WordPath>, cwd: string): string[] =>
  [...new Map([...words].map(({ word, path }) => [path, word]))]
    .filter(([path, word]) => {
      const isPathLike = /[./]/.test(word) && !/\s|:\/\//.test(word);
      return isPathLike || statPath(path) || (dirname(path) !== cwd && statPath(dirname(path)));
    })
    .map(([path]) => path);

/** Returns the names under which globs match the absolute `path`: in the project, and in the worktree that contains it. */
function listGlobNames(path: string, projectRoot: string): string[] {
  const variants = [...new Set([path, realPath(path)])];
  const getName = (root: string | undefined, variant: string): string[] =>
    root && isInside(root, variant) ? [relativePath(root, variant)] : [];
  return [
    ...variants.flatMap((variant) => getName(projectRoot, variant)),
    ...variants.flatMap((variant) => getName(findWorktreeCounterpart(projectRoot, variant), variant)),
  ];
}

/** Maps the absolute path of each project file that a call refers to, to the names under which globs match it. */
export async function mapTouchedFiles(
  event: ToolEvent,
  { cwd, projectRoot }: CallDirectories,
): Promise<Map<string, string[]>> {
  const paths = await listCallPaths(event, cwd, selectExistingFiles);
  const isInProject = (path: string): boolean => isInside(projectRoot, path) || isInside(projectRoot, realPath(path));
  return new Map(paths.filter(isInProject).map((path) => [path, listGlobNames(path, projectRoot)]));
}

type FileLister = (event: ToolEvent, directories: CallDirectories) => Promise<string[]>;

/** Makes `listFiles` run once for an event, which Pi passes to every hook of a call. */
function memoizeByCall(listFiles: FileLister): FileLister {
  const cache = new WeakMap<ToolEvent, { cacheKey: unknown; files: Promise<string[]> }>();
  return (event, directories) => {
    // An earlier hook may have changed the input.
    const cacheKey = commandOf(event) ?? getPathArgument(event);
    let cached = cache.get(event);
    if (!cached || cached.cacheKey !== cacheKey) {
      cached = { cacheKey, files: listFiles(event, directories) };
      cache.set(event, cached);
    }
    return cached.files;
  };
}

/**
 * Returns the project files that a call refers to, relative to `projectRoot` with forward slashes: as written, with
 * symbolic links resolved, and relative to a nested Git worktree that contains them. For a shell command, these are the
 * first ten words that are existing files.
 */
export const touchedFiles: FileLister = memoizeByCall(async (event, directories) => [
  ...new Set([...(await mapTouchedFiles(event, directories)).values()].flat()),
]);

/**
 * Returns the names that a guard's globs are tested against. Unlike `touchedFiles`, they include the worktrees outside
 * the project, and every word of a shell command that may be a path.
 */
export const listGuardedFiles: FileLister = memoizeByCall(async (event, { cwd, projectRoot }) =>
  (await listCallPaths(event, cwd, selectPossiblePaths)).flatMap((path) => listGlobNames(path, projectRoot)),
);

/** Returns a `tool_result` hook's result that appends `text` to the existing content. */
export const appendText = ({ content, structuredContent }: ToolResultEvent, text: string): ToolResultEventResult => ({
  content: [...content, { type: "text", text }],
  structuredContent,
});
