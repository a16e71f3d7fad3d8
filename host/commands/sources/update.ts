import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../../base/problems.ts";
import { assertEditable } from "../../config/edit.ts";
import type { Locations } from "../../config/locations.ts";
import type { ListedPlugin } from "../../config/plugin-list.ts";
import type { DownloadOptions } from "../../plugins/sources/download.ts";
import { downloadListedSource } from "../../plugins/sources/download-listed.ts";
import { formatPin, type Lock, type LockEntry, type Pin, writeLock } from "../../plugins/sources/lock-file.ts";
import { parseSource } from "../../plugins/sources/specifier.ts";
import { formatConsentAfterChange, type HostCommand } from "../environment.ts";
import { formatCapabilityChanges, formatNameConflicts } from "./capability-changes.ts";
import {
  assertUsable,
  createDownloadOptions,
  createListedPluginFinder,
  formatNewProblems,
  loadListedPlugins,
  lockPluginList,
  parseSourceArguments,
  readListedPins,
} from "./support.ts";

function formatPinChanges(text: string, previous: LockEntry, current: LockEntry): string[] {
  const formatChange = (name: string, from: Pin = {}, to: Pin): string[] =>
    from.commit === to.commit && from.integrity === to.integrity
      ? []
      : [`${name}: ${formatPin(from) || "not pinned"} -> ${formatPin(to)}`];
  return [
    ...formatChange(text, previous, current),
    ...Object.entries(current.plugins ?? {}).flatMap(([name, pin]) =>
      formatChange(`${name} of ${text}`, previous.plugins?.[name], pin),
    ),
  ];
}

/** A tag or a range does not follow later releases, which "up to date" alone would suggest. */
function formatUnchangedSource(text: string): string {
  const source = parseSource(text);
  const revision = source?.type === "git" ? source.ref : source?.version;
  if (!revision) return `${text} is up to date.`;
  const name = text.slice(0, text.lastIndexOf(revision));
  return `${text} is up to date. For another release, run \`add ${name}<${source?.type === "git" ? "tag" : "range"}>\`.`;
}

/** Moves the pins of `listed` in `lock`, and returns the lines that describe the change. */
async function updatePins(
  listed: ListedPlugin,
  lock: Lock,
  locations: Locations,
  options: DownloadOptions,
): Promise<string[]> {
  const previous = lock.get(listed.text) ?? {};
  const current = await downloadListedSource(listed, locations, options);
  if (isDeepStrictEqual(previous, current)) return [formatUnchangedSource(listed.text)];
  const loaded = await loadListedPlugins(listed, current, locations);
  assertUsable(listed, loaded);
  // The previous revision is needed only for the comparison, and may be gone.
  const comparisonOptions = { ...options, entry: previous, isFrozen: true, reportError: () => undefined };
  await downloadListedSource(listed, locations, comparisonOptions).catch(() => options.signal?.throwIfAborted());
  const { plugins } = await loadListedPlugins(listed, previous, locations);
  lock.set(listed.text, current);
  return [...formatPinChanges(listed.text, previous, current), formatCapabilityChanges(plugins, loaded.plugins)];
}

/** A source that fails keeps its pin, and does not stop the others. */
export const runUpdate: HostCommand = async (args, environment) => {
  const { names, isPersonal } = parseSourceArguments(args);
  const before = await environment.loadWorkspace();
  const { config } = before;
  const candidates = config.plugins.filter(({ origin }) => !isPersonal || origin === "personal");
  const selected =
    names.length > 0
      ? [...new Set(names.map(await createListedPluginFinder(candidates, before)))]
      : candidates.filter(({ text, selection }) => parseSource(text) || selection);
  if (!isPersonal) assertEditable(config, "project");
  if (selected.length === 0) return { text: "No Git or npm source is listed in ai.json." };

  const [lines, errors]: [string[], string[]] = [[], []];
  const options = createDownloadOptions(config, environment, errors);
  for (const [origin, items] of Map.groupBy(selected, (listed) => listed.origin)) {
    using _mutex = lockPluginList(config, origin);
    const workspace = await environment.loadWorkspace();
    assertEditable(workspace.config, origin);
    const lock = readListedPins(workspace, origin);
    for (const listed of items) {
      if (options.signal?.aborted) break;
      await updatePins(listed, lock, config, options).then(
        (changes) => lines.push(...changes),
        (error) => errors.push(messageOf(error)),
      );
    }
    writeLock(config, origin, lock);
  }
  const after = await environment.loadWorkspace();
  lines.push(...formatNameConflicts(before, after));
  const pendingConsent = await formatConsentAfterChange(environment, after);
  const text = [...lines, ...formatNewProblems(before, after, environment), ...errors, ...pendingConsent].join("\n");
  return { text, failed: errors.length > 0, reload: true };
};
