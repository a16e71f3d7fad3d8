import { join } from "node:path";
import { parseArgs } from "node:util";
import { formatCount, toPrintable } from "../../base/format.ts";
import { hashSha256 } from "../../base/hash.ts";
import { formatProblem } from "../../base/problems.ts";
import { suggestCorrection } from "../../base/suggest.ts";
import type { Locations } from "../../config/locations.ts";
import type { Origin } from "../../config/origin.ts";
import type { ListedPlugin } from "../../config/plugin-list.ts";
import { getKind } from "../../kinds/index.ts";
import type { Workspace } from "../../plan/workspace.ts";
import type { LoadedPlugins, Plugin } from "../../plugins/capability.ts";
import { loadLocatedPlugins } from "../../plugins/external-plugins.ts";
import type { DownloadOptions } from "../../plugins/sources/download.ts";
import { SourceLocator } from "../../plugins/sources/locate.ts";
import { getLockFile, type Lock, type LockEntry, readLock } from "../../plugins/sources/lock-file.ts";
import { getSourceIdentity, getSourceName, parseSource } from "../../plugins/sources/specifier.ts";
import { getStoreDirectory } from "../../plugins/sources/store.ts";
import { acquireMutex } from "../../plugins/sources/work-directory.ts";
import { listStartupProblems } from "../../runtime/startup-problems.ts";
import type { CommandEnvironment } from "../environment.ts";

export function parseSourceArguments(args: string[]): { names: string[]; isPersonal: boolean } {
  const { positionals, values } = parseArgs({ args, options: { user: { type: "boolean" } }, allowPositionals: true });
  return { names: positionals, isPersonal: values.user === true };
}

/** Appends each error that does not stop a download to `errors`. */
export const createDownloadOptions = (
  locations: Locations,
  { reportProgress, createAbortSignal }: CommandEnvironment,
  errors: string[],
): DownloadOptions => ({
  storeDirectory: getStoreDirectory(locations),
  signal: createAbortSignal?.(),
  reportProgress: (message) => reportProgress?.(toPrintable(message)),
  reportError: (message) => errors.push(message),
});

/** Excludes other commands that change the lock file or the `plugins` of `origin`, until disposal. */
export function lockPluginList(locations: Locations, origin: Origin): Disposable {
  const file = getLockFile(locations, origin);
  return acquireMutex(join(getStoreDirectory(locations), ".mutex", hashSha256(file).slice(0, 32)), file);
}

/** Reads the lock file without the entries of sources that are no longer listed. */
export function readListedPins({ config }: Workspace, origin: Origin): Lock {
  const isListed = (text: string): boolean =>
    config.plugins.some((listed) => listed.origin === origin && listed.text === text);
  return new Map([...readLock(config, origin)].filter(([text]) => isListed(text)));
}

export async function loadListedPlugins(
  listed: ListedPlugin,
  entry: LockEntry | undefined,
  locations: Locations,
): Promise<LoadedPlugins> {
  const located = await new SourceLocator(listed, locations, () => entry).locatePlugins();
  const { plugins, problems } = await loadLocatedPlugins(located.locations, locations, getKind);
  return { plugins, problems: [...located.problems, ...problems] };
}

/** Throws unless every plugin that `listed` names was found, and they give at least one working capability. */
export function assertUsable({ text, selection }: ListedPlugin, { plugins, problems }: LoadedPlugins): void {
  const allProblems = [...problems, ...plugins.flatMap((plugin) => plugin.problems)];
  const isComplete = !selection || plugins.length === selection.length;
  if (isComplete && plugins.some(({ capabilities }) => capabilities.some((member) => !("failure" in member)))) return;
  const details = allProblems.length > 0 ? allProblems.map(formatProblem) : ["It contains no capability."];
  throw new Error([`"${text}" cannot be used, so nothing was changed.`, ...details].join("\n  "));
}

export function getListedIdentity(text: string): string {
  const source = parseSource(text);
  return source ? getSourceIdentity(source) : text;
}

export const isListedBy = (plugin: Plugin, { text, origin }: ListedPlugin): boolean =>
  plugin.listedAs === text && plugin.origin === origin;

/** Includes the name of a plugin that is off because another has that name. */
async function listIdentifyingNames(listed: ListedPlugin, { config, plugins }: Workspace): Promise<string[]> {
  const source = parseSource(listed.text);
  const declared = await loadListedPlugins(listed, readLock(config, listed.origin).get(listed.text), config);
  const ownPlugins = [...plugins.filter((plugin) => isListedBy(plugin, listed)), ...declared.plugins];
  const sourceNames = source ? [getSourceName(source), getSourceIdentity(source)] : [listed.text];
  return [...ownPlugins.map((plugin) => plugin.name), ...(listed.selection ?? []), ...sourceNames];
}

/** Returns the item of `candidates` that `name` identifies, given the `names` of each. */
function findListedPlugin(name: string, candidates: ListedPlugin[], names: string[][]): ListedPlugin {
  const identity = getListedIdentity(name).toLowerCase();
  const exact = candidates.filter(({ text }) => text === name);
  const matches =
    exact.length > 0
      ? exact
      : candidates.filter((_listed, index) => names[index]?.some((other) => other.toLowerCase() === identity));
  // The project's item takes precedence; `--user` selects the personal one.
  const [match, ...others] = matches.filter(({ origin }) => origin === matches.at(-1)?.origin);
  if (match && others.length === 0) return match;
  if (match) {
    const sources = matches.map(({ text }) => text).join(", ");
    throw new Error(`"${name}" matches ${formatCount(matches.length, "source")}. Name one of them: ${sources}`);
  }
  const fallback = `The listed sources are: ${candidates.map(({ text }) => text).join(", ") || "none"}.`;
  const fix = suggestCorrection(name, names.flat(), fallback);
  throw new Error(`"${name}" is not a plugin or source under "plugins" in ai.json. ${fix}`);
}

/** Returns a function that finds an item of `candidates` by its source, with any revision, or by a plugin of it. */
export async function createListedPluginFinder(
  candidates: ListedPlugin[],
  workspace: Workspace,
): Promise<(name: string) => ListedPlugin> {
  const names = await Promise.all(candidates.map((listed) => listIdentifyingNames(listed, workspace)));
  return (name) => findListedPlugin(name, candidates, names);
}

/** Returns the problems of `after` that `before` did not have. In Pi, omits those that the reload reports. */
export function formatNewProblems(before: Workspace, after: Workspace, { isShell }: CommandEnvironment): string[] {
  const reported = isShell ? [] : listStartupProblems(after);
  const known = new Set([...before.problems, ...reported].map(({ cause }) => cause));
  return after.problems.filter(({ cause }) => !known.has(cause)).map(formatProblem);
}
