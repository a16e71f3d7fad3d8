import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { isInside, relativePath } from "../base/paths.ts";
import { getSeverity, type Problem } from "../base/problems.ts";
import type { Config } from "../config/config.ts";
import { aiJsonPath, projectPluginsPath, resolveUserPath } from "../config/locations.ts";
import type { StoredGuard, StoredGuards } from "../consent/guard-store.ts";
import type { Capability, Plugin } from "../plugins/capability.ts";
import { failGuard, isBlockingGuard } from "../plugins/guard-failure.ts";
import type { ConsentRequestStatus } from "./consent.ts";
import type { PlannedCapability } from "./plan.ts";
import type { Workspace } from "./workspace.ts";

type PlannedWorkspace = Omit<Workspace, "guards">;

const getGuardId = ({ plugin, localId }: StoredGuard): string => `${plugin}/${localId}`;

export const getRemovalKey = (guard: StoredGuard): string => `guard removal ${getGuardId(guard)}`;

function toStoredGuard(guard: Capability<"hook">, hadConsent: boolean, { projectRoot }: Config): StoredGuard {
  const { plugin, localId, origin, match } = guard;
  const shortenPath = (path: string): string => (isInside(projectRoot, path) ? relativePath(projectRoot, path) : path);
  const [directory, source] = [shortenPath(guard.directory), shortenPath(guard.source)];
  return { plugin, localId, origin, directory, source, match, hadConsent };
}

/** A guard that has run before and does not now, with absolute paths. */
interface StoppedGuard extends StoredGuard {
  id: string;
  /** The capability and the plugin that are in its place now. */
  current: PlannedCapability | undefined;
  currentPlugin: Plugin | undefined;
}

/** Returns the error that may have stopped `guard`: one in its plugin's own files, or in an `ai.json` that selects it. */
function findCausingError(guard: StoppedGuard, { config, problems }: PlannedWorkspace): Problem | undefined {
  const errors = problems.filter(
    (problem) => getSeverity(problem) === "error" && problem.code !== "unknown-capability",
  );
  const aiJsonFiles = [join(config.projectRoot, aiJsonPath), resolveUserPath(config, "ai.json")].flatMap((file) => [
    file,
    file.replace(/json$/, "lock.json"),
  ]);
  const isEntryRemoved = guard.currentPlugin && !guard.current;
  const isInPlugin = (file: string): boolean =>
    isInside(guard.currentPlugin?.directory ?? guard.directory, file) && file.endsWith(".json");
  return (
    errors.find(({ file }) => isInside(file, guard.source) || isInPlugin(file)) ??
    errors.find(({ file }) => !isEntryRemoved && aiJsonFiles.includes(file))
  );
}

/** A valid edit removes a guard at once, unless it had consent. A deleted file may be an accident. */
function isRemovalUnconfirmed(guard: StoppedGuard, { config }: PlannedWorkspace): boolean {
  if (guard.origin !== "project" || (guard.current && isBlockingGuard(guard.current.capability))) return false;
  if (guard.currentPlugin) return guard.hadConsent || !existsSync(guard.source);
  return !config.hasAiJson || isInside(join(config.projectRoot, projectPluginsPath), guard.directory);
}

const createConsentProblem = ({ source }: StoppedGuard, cause: string): Problem => ({
  code: "needs-consent",
  file: source,
  cause,
  fix: "Undo the change, or have the user review it with /cratis trust.",
});

/** Returns why `guard` should still run, or `undefined` if it was turned off or removed deliberately. */
function findFailure(
  guard: StoppedGuard,
  workspace: PlannedWorkspace,
): { problem: Problem; isRemoval?: boolean } | undefined {
  const { current } = guard;
  if (current?.isDisabled) return undefined;
  if (current?.consent?.granted === false && isBlockingGuard(current.capability)) {
    const problem = workspace.problems.find(({ code }) => code === "consent-store");
    return { problem: problem ?? createConsentProblem(guard, "The plugin has changed, and needs consent to run.") };
  }
  const problem = findCausingError(guard, workspace);
  const isManifestDeleted = problem?.code === "missing-plugin" && problem.file === guard.directory;
  if (problem && !isManifestDeleted) return { problem };
  if (!problem && !isRemovalUnconfirmed(guard, workspace)) return undefined;
  return { problem: createConsentProblem(guard, "The guard was removed without consent."), isRemoval: true };
}

function planFailedGuard(guard: StoppedGuard, problem: Problem): PlannedCapability {
  const { plugin: name, origin, directory, source, current, currentPlugin } = guard;
  const repairPaths = current?.capability.failure?.repairPaths;
  const capability = failGuard(guard, problem, repairPaths);
  const plugin = currentPlugin ?? {
    ...{ name, description: name, origin, directory, source, when: [], unless: [], options: {}, needsConsent: [] },
    ...{ claims: [], capabilities: [capability], deferredEntries: [], inputs: [], problems: [] },
  };
  return { capability, plugin, active: true, reason: "", options: {}, withheldSettings: [], contextChars: 0 };
}

const describeFailure = (planned: PlannedCapability): PlannedCapability =>
  planned.active && planned.capability.failure
    ? {
        ...planned,
        reason: `cannot run, so it blocks the calls that it matches: ${planned.capability.failure.description}`,
      }
    : planned;

/** Returns the guards that run now, and those that a grant, which may have lapsed, says have run. */
function listCurrentGuards({ config, plan, consent }: PlannedWorkspace): Record<"running" | "granted", StoredGuard[]> {
  const guards = { running: [] as StoredGuard[], granted: [] as StoredGuard[] };
  for (const { capability, active, consent: request } of plan.capabilities) {
    if (capability.origin === "packaged" || !isBlockingGuard(capability) || capability.failure) continue;
    const guard = toStoredGuard(capability, request !== undefined, config);
    const isOwnEffect = (effect: string): boolean => effect.startsWith(`hook ${capability.id} `);
    if (active) guards.running.push(guard);
    else if (request && consent.getGrant(request.key)?.effects.some(isOwnEffect)) guards.granted.push(guard);
  }
  return guards;
}

/**
 * Adds a failed guard to the plan for each guard that has run before, should still run and cannot. It matches the calls
 * that the guard matched then.
 */
export function addFailedGuards(workspace: PlannedWorkspace, stored: StoredGuards): Workspace {
  const { config, plugins, plan } = workspace;
  const { running, granted } = listCurrentGuards(workspace);
  const previousById = new Map([...granted, ...stored.guards].map((guard) => [getGuardId(guard), guard]));
  for (const guard of running) previousById.delete(getGuardId(guard));

  const guards = [...running];
  const removals: ConsentRequestStatus[] = [];
  if (previousById.size === 0 && !plan.capabilities.some(({ capability }) => capability.failure))
    return { ...workspace, guards };
  const plannedById = new Map(plan.capabilities.map((planned) => [planned.capability.id, planned]));
  for (const [id, previous] of previousById) {
    const directory = resolve(config.projectRoot, previous.directory);
    const guard: StoppedGuard = {
      ...previous,
      ...{ id, directory, source: resolve(config.projectRoot, previous.source), current: plannedById.get(id) },
      currentPlugin:
        plugins.find((plugin) => plugin.directory === directory) ??
        // Each version of a downloaded plugin has its own directory.
        plugins.find(({ name, origin }) => name === previous.plugin && origin === previous.origin),
    };
    const failure = findFailure(guard, workspace);
    // Another worktree's branch may never have had the guard.
    if (!failure || (failure.isRemoval && stored.isInherited)) continue;
    guards.push(previous);
    // A capability of another kind that has taken the id stays in the plan.
    const key = guard.current?.active && !guard.current.capability.failure ? `${id} (failed)` : id;
    plannedById.set(key, planFailedGuard(guard, failure.problem));
    if (!failure.isRemoval) continue;
    const effects = [`guard ${id} is removed`];
    removals.push({ key: getRemovalKey(previous), effects, subject: { value: id }, granted: false });
  }
  const capabilities = [...plannedById.values()].map(describeFailure);
  return { ...workspace, guards, plan: { ...plan, capabilities, consent: [...plan.consent, ...removals] } };
}
