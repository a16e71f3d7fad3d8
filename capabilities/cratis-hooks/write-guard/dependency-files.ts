import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type BaseContext, findWorktreeCounterpart, isRecord, nearestWith, readJson } from "@cratis/pi";
import type { FileChange } from "../changes/change.ts";
import { containsPath, isDirectory, readSmallFile, toComparablePath } from "../files.ts";
import { readCratisOrigin } from "./origin.ts";

const dependencyFiles = [
  "directory.packages.props",
  "global.json",
  "nuget.config",
  "packages.lock.json",
  "package-lock.json",
  "pnpm-lock.yaml",
  "yarn.lock",
];

const aiJsonFile = ".cratis/ai.json";
const settingKeyPattern = /^allowDependencyManifestWrites$/i;

/** Reads `allowDependencyManifestWrites` from the `ai.json` in `directory`. An invalid file counts as false. */
function readAllowSetting(directory: string): boolean | undefined {
  const file = join(directory, aiJsonFile);
  try {
    const value = existsSync(file) && readJson(file).value;
    const [, setting] =
      Object.entries(isRecord(value) ? value : {}).findLast(([key]) => settingKeyPattern.test(key)) ?? [];
    return typeof setting === "boolean" ? setting : undefined;
  } catch {
    return false;
  }
}

function isCratisCheckout(directory: string): boolean {
  const repository = nearestWith(".git", directory);
  return repository !== undefined && readCratisOrigin(repository) !== undefined;
}

const isProjectRoot = (directory: string, { projectRoot }: BaseContext): boolean =>
  directory === projectRoot || directory === findWorktreeCounterpart(projectRoot, join(directory, aiJsonFile));

/** Consent covers this worktree's `ai.json`, so another worktree's `true` counts only if this one has it too. */
const hasConsentToAllow = (context: BaseContext): boolean =>
  readAllowSetting(context.projectRoot) === true && context.hasConsent(aiJsonFile);

/** The nearest setting in the repository decides. A `true` counts only with consent, which a model cannot give. */
function allowsDependencyWrites(directory: string, context: BaseContext): boolean {
  const setting = readAllowSetting(directory);
  if (setting === false) return false;
  if (setting && isProjectRoot(directory, context) && hasConsentToAllow(context)) return true;
  if (existsSync(join(directory, ".git"))) return isCratisCheckout(directory);
  return dirname(directory) !== directory && allowsDependencyWrites(dirname(directory), context);
}

/** `global.json` is also a common name for translations and design tokens. */
function isDotnetGlobalJson({ path, text }: FileChange): boolean {
  if (/"(sdk|msbuild-sdks)"\s*:/.test(`${text}${readSmallFile(path)}`)) return true;
  const names = isDirectory(dirname(path)) ? readdirSync(dirname(path)) : [];
  return names.some((name) => /^\.git$|\.(slnx?|[cf]sproj)$/i.test(name));
}

export function isProtectedDependencyFile(change: FileChange, context: BaseContext): boolean {
  const [name, directory] = [toComparablePath(basename(change.path)), dirname(change.path)];
  if (!dependencyFiles.includes(name) || (name === "global.json" && !isDotnetGlobalJson(change))) return false;
  // A copy outside every project pins nothing, but NuGet also reads a user-level config.
  const isInProject = containsPath(context.projectRoot, directory) || nearestWith(".git", directory) !== undefined;
  return (isInProject || /[\\/]nuget$/i.test(directory)) && !allowsDependencyWrites(directory, context);
}

/**
 * Whether the change could allow dependency writes without consent, by changing `origin` or removing a `false` setting.
 */
export function isDependencyPolicyChange({ kind, path }: FileChange): boolean {
  // A `.git` file points to the Git directory, and so selects the config.
  if (toComparablePath(path).endsWith("/.git/config") || (kind === "write" && toComparablePath(path).endsWith("/.git")))
    return true;
  const directory = path.replace(/[\\/]\.cratis([\\/]ai\.json)?$/i, "");
  return directory !== path && readAllowSetting(directory) === false && isCratisCheckout(directory);
}
