import { existsSync } from "node:fs";
import { basename, dirname, join, posix, resolve } from "node:path";
import { isInside, programOnPath, realPath, relativePath } from "@cratis/pi";
import { projectGatesFile } from "./config.ts";
import { packageManagerVariable } from "./default-gates.ts";
import { detectPackageManager, hasScript } from "./packages.ts";
import type { Project, ProjectChanges, ProjectIndex } from "./project-index.ts";
import type { Gate } from "./schema.ts";

/** One gate in one project. */
export interface GateStep {
  gate: Gate;
  command: string[];
  /** Relative to the repository root. */
  directory: string;
  /** The changed files that it checks. */
  files: string[];
}

/** A gate that matches the changed files but cannot run. */
export interface SkippedGate {
  id: string;
  /** "not-installed" leaves the changes unverified; "not-applicable" means that the project has no such check. */
  status: "not-installed" | "not-applicable";
  reason: string;
}

const createPlanError = ({ id }: Gate, cause: string): Error =>
  new Error(`Gate "${id}" ${cause}. Set its "workingDirectory", or "enabled": false, in ${projectGatesFile}.`);

function findProjects(file: string, index: ProjectIndex, gate: Gate): Project[] {
  const { workingDirectory, workingDirectoryFrom = [] } = gate;
  if (gate.findProjects) return gate.findProjects(file, index, gate);
  if (workingDirectory || workingDirectoryFrom.length === 0) return [{ directory: workingDirectory || "." }];
  const project = index.findNearest(file, workingDirectoryFrom);
  return project ? [{ directory: project.directory }] : [];
}

function groupByProject(gate: Gate, changed: string[], index: ProjectIndex): ProjectChanges[] {
  const groups = new Map<string, ProjectChanges>();
  // Files with the same directory and extension have the same projects, unless they are project files.
  const getLookupKey = (file: string): string =>
    /(proj|\.slnx?)$/i.test(file) ? file : file.replace(/[^/]*\.(?=\w+$)/, "*.");
  for (const files of Map.groupBy(changed, getLookupKey).values()) {
    for (const project of findProjects(files[0] ?? "", index, gate)) {
      const group = groups.getOrInsert(project.file ?? project.directory, { ...project, files: [] });
      for (const file of files) group.files.push(file);
    }
  }
  return [...groups.values()].sort((a, b) => (a.directory < b.directory ? -1 : 1));
}

const hasPathSeparator = (program: string): boolean => /[\\/]/.test(program);

/** Looks for a bare `program` name on `PATH` only, as `spawnTree` does, and for a path relative to `root`. */
function findProgram(program: string, root: string): Promise<string | undefined> {
  if (!hasPathSeparator(program)) return programOnPath(program);
  const file = resolve(root, program);
  return programOnPath(basename(file), { PATH: dirname(file) });
}

async function planStep(project: ProjectChanges, gate: Gate, index: ProjectIndex): Promise<GateStep | SkippedGate> {
  const [{ directory }, { root }] = [project, index];
  const cwd = realPath(resolve(root, directory.replaceAll("\\", "/")));
  if (!isInside(root, cwd)) throw createPlanError(gate, `would run outside the repository, in ${cwd}`);
  if (isInside(join(root, ".cratis", "ai"), cwd) && existsSync(join(root, ".cratis", "ai.manifest.json"))) {
    throw createPlanError(gate, `would run in the managed directory ${directory}`);
  }
  const skipGate = (status: SkippedGate["status"], reason: string): SkippedGate => ({ id: gate.id, status, reason });
  const { commands = [], paths = [], packageScripts = [] } = gate.requires ?? {};
  const path = paths.find((entry) => !existsSync(join(root, entry)));
  if (path) return skipGate("not-applicable", `required path ${path} does not exist`);
  if (!existsSync(cwd)) throw createPlanError(gate, `would run in ${directory}, which does not exist`);
  const script = packageScripts.find((entry) => !hasScript(entry, cwd, root));
  if (script) return skipGate("not-applicable", `${posix.join(directory, "package.json")} has no script "${script}"`);

  const expandVariable = (word: string): string =>
    word === packageManagerVariable ? detectPackageManager(cwd, root) : word;
  const words = gate.createCommand?.(project, index) ?? gate.command;
  if (typeof words === "string") return skipGate("not-applicable", words);
  const command = words.map(expandVariable);
  // A program given by its path may be one that an earlier gate builds.
  const barePrograms = command.slice(0, 1).filter((program) => !hasPathSeparator(program));
  for (const program of [...commands.map(expandVariable), ...barePrograms]) {
    if (!(await findProgram(program, root))) return skipGate("not-installed", `${program} is not on PATH`);
  }
  const files = project.files.filter((file) => !gate.coversOnlyDirectory || isInside(cwd, join(root, file)));
  return { gate, command, directory: relativePath(root, cwd) || ".", files };
}

async function planGate(gate: Gate, index: ProjectIndex): Promise<(GateStep | SkippedGate)[]> {
  const changed = gate.enabled === false ? [] : index.filterChanged(gate.changed ?? ["**"], gate.excludeChanged);
  if (changed.length === 0) return [];
  const projects = groupByProject(gate, changed, index);
  if (projects.length > 0) return Array.fromAsync(projects, (project) => planStep(project, gate, index));
  const reason = `no project (${gate.workingDirectoryFrom?.join(", ")}) contains the changed files`;
  return [{ id: gate.id, status: "not-applicable", reason }];
}

/** Plans the steps for the changed files without running any. Throws if a gate's working directory is invalid. */
export async function planGates(
  gates: Gate[],
  index: ProjectIndex,
): Promise<{ steps: GateStep[]; skippedGates: SkippedGate[] }> {
  const entries = (await Array.fromAsync(gates, (gate) => planGate(gate, index))).flat();
  return {
    steps: entries.filter((entry) => "command" in entry),
    skippedGates: entries.filter((entry) => "reason" in entry),
  };
}
