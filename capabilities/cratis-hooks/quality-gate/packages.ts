import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { isRecord, pathMatcher, readJson, relativePath } from "@cratis/pi";
import { readSmallFile } from "../files.ts";
import type { Project, ProjectIndex } from "./project-index.ts";
import type { Gate } from "./schema.ts";

const lockFiles = {
  yarn: ["yarn.lock", ".yarnrc.yml"],
  pnpm: ["pnpm-lock.yaml", "pnpm-workspace.yaml"],
  bun: ["bun.lock", "bun.lockb"],
  npm: ["package-lock.json", "npm-shrinkwrap.json"],
};

function readPackageJson(directory: string): Record<string, unknown> {
  const file = join(directory, "package.json");
  const value = existsSync(file) ? readJson(file).value : undefined;
  return isRecord(value) ? value : {};
}

/** Uses the nearest `packageManager` field or lock file from `directory` up to `root`. The default is npm. */
export function detectPackageManager(directory: string, root: string): string {
  const declaredManager = String(readPackageJson(directory).packageManager).split("@")[0];
  const managers = Object.entries(lockFiles);
  const manager =
    managers.find(([name]) => name === declaredManager) ??
    managers.find(([, files]) => files.some((file) => existsSync(join(directory, file))));
  if (manager) return manager[0];
  return directory === root || directory === dirname(directory)
    ? "npm"
    : detectPackageManager(dirname(directory), root);
}

export function hasScript(script: string, directory: string, root: string): boolean {
  // With Yarn, the root's `g:` scripts are for its workspaces, each of which can run them.
  const isShared = script.startsWith("g:") && detectPackageManager(directory, root) === "yarn";
  if (isShared && listWorkspaceGlobs(directory).length > 0) return false;
  return (isShared && isWorkspaceOf(root, directory) ? [directory, root] : [directory]).some((candidate) => {
    const { scripts } = readPackageJson(candidate);
    const command = isRecord(scripts) ? scripts[script] : undefined;
    // `npm init` writes a `test` script that always fails.
    return typeof command === "string" && !command.includes("no test specified");
  });
}

function listWorkspaceGlobs(directory: string): string[] {
  const { workspaces } = readPackageJson(directory);
  const globs = isRecord(workspaces) ? workspaces.packages : workspaces;
  const pnpmWorkspace = readSmallFile(join(directory, "pnpm-workspace.yaml")) ?? "";
  const pnpmGlobs = [...pnpmWorkspace.matchAll(/^\s*-\s*["']?([^"'\s]+)/gm)].map(([, glob = ""]) => glob);
  return [...(Array.isArray(globs) ? globs.map(String) : []), ...pnpmGlobs].map((glob) => glob.replace(/\/$/, ""));
}

const isWorkspaceOf = (parent: string, directory: string): boolean =>
  pathMatcher(listWorkspaceGlobs(parent))(relativePath(parent, directory));

/**
 * Returns the nearest package of `file`. If that has none of the gate's scripts, returns the workspace root that lists
 * it, if that has one. A `package.json` with neither name nor scripts only sets a module type, and is skipped.
 */
export function findPackages(file: string, index: ProjectIndex, { scripts }: Gate): Project[] {
  const getPath = ({ directory }: Project): string => join(index.root, directory);
  const [nearest, ...ancestors] = index.listEnclosing(file, "**/package.json").filter((project, position, all) => {
    const manifest = readPackageJson(getPath(project));
    return manifest.name || manifest.scripts || position === all.length - 1;
  });
  if (!nearest) return [];
  const hasGateScript = (project: Project): boolean =>
    scripts?.some((script) => hasScript(script, getPath(project), index.root)) ?? true;
  const isWorkspaceRoot = (project: Project): boolean => isWorkspaceOf(getPath(project), getPath(nearest));
  return [[nearest, ...ancestors.filter(isWorkspaceRoot)].find(hasGateScript) ?? nearest];
}
