import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { type BaseContext, findWorktreeCounterpart, realPath } from "@cratis/pi";
import type { FileChange } from "../changes/change.ts";
import { containsPath, readValidatedJson, toComparablePath } from "../files.ts";
import { localCatalogFile, replacementVariable } from "../store-guard/catalog-files.ts";
import { readCratisOrigin } from "./origin.ts";

const managedManifestFile = ".cratis/ai.manifest.json";

/** Entries of a project's `.pi` directory and of Pi's agent directory. */
const piControls = [
  "settings.json",
  "mcp.json",
  "extensions",
  "npm",
  "git",
  "trust.json",
  "SYSTEM.md",
  "APPEND_SYSTEM.md",
];

const projectControls = [
  ".claude/settings.json",
  ".claude/settings.local.json",
  ".mcp.json",
  ...piControls.map((name) => `.pi/${name}`),
  managedManifestFile,
  ".cratis/ai.lock.json",
  localCatalogFile,
];

const controlEntryPattern = /[\\/]\.(claude|pi|cratis|mcp\.json)(?=[\\/]|$)/gi;

const manifestSchema = {
  type: "object",
  properties: {
    Integrations: {
      type: ["array", "null"],
      items: { type: "object", required: ["Path"], properties: { Path: { type: "string" } } },
    },
  },
};

function readManagedControls(root: string): string[] {
  const { Integrations } = readValidatedJson<{ Integrations?: { Path: string }[] }>(
    join(root, managedManifestFile),
    manifestSchema,
  );
  const paths = Integrations?.map(({ Path }) => Path) ?? [];
  return [".cratis/ai", ...paths.filter((path) => /^\.(claude|pi)\//i.test(path))];
}

function listProjectControls(root: string): string[] {
  if (existsSync(join(root, managedManifestFile))) return [...projectControls, ...readManagedControls(root)];
  // In the Cratis/AI repository these files are the source code.
  return readCratisOrigin(root) === "ai" ? [] : projectControls;
}

/** Returns the project roots, in any worktree, and the repository roots whose `.pi`, `.claude`, `.cratis` or `.mcp.json` entry contains `path`. */
const findControlRoots = (path: string, { cwd, projectRoot }: BaseContext): string[] =>
  [...path.matchAll(controlEntryPattern)]
    .map(({ index }) => resolve(path.slice(0, index + 1)))
    .filter(
      (root) =>
        [cwd, projectRoot]
          .flatMap((directory) => [directory, findWorktreeCounterpart(directory, path) ?? directory])
          .map(toComparablePath)
          .includes(toComparablePath(root)) || existsSync(join(root, ".git")),
    );

function listUserControls({ agentDir }: BaseContext): string[] {
  const replacementFile = process.env[replacementVariable];
  const controls = [
    ...piControls.map((name) => join(agentDir, name)),
    ...(replacementFile ? [resolve(replacementFile)] : []),
  ];
  return [...new Set(controls.flatMap((path) => [path, realPath(path)]))];
}

/** Whether the change affects a file that configures an agent's instructions, tools or guards. */
export function isAgentControl({ kind, path }: FileChange, context: BaseContext): boolean {
  // A control that contains `projectRoot` is exempt: the project is an extension under development.
  const isChanged = (control: string): boolean =>
    containsPath(control, path) && !containsPath(control, context.projectRoot);
  const isAffectedByAncestor = (control: string): boolean =>
    containsPath(path, control) && (kind === "write" || existsSync(control));
  const projectControlPaths = findControlRoots(path, context).flatMap((root) =>
    listProjectControls(root).map((control) => join(root, control)),
  );
  return (
    [...context.state(listUserControls), ...projectControlPaths].some(isChanged) ||
    projectControlPaths.some(isAffectedByAncestor)
  );
}
