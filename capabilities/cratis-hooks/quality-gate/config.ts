import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { formatProblem, readJson, schemaProblems } from "@cratis/pi";
import { defaultGates } from "./default-gates.ts";
import { type Gate, type GatePatch, type GatesFile, gatesFileSchema } from "./schema.ts";

export const projectGatesFile = ".cratis/ai/quality-gates.project.json";

export interface GateConfig {
  enabled: boolean;
  failFast: boolean;
  maxOutputLines: number;
  base?: string;
  ignoreChanged?: string[];
  gates: Gate[];
  /** One message for each ignored key or gate in the gates files. */
  warnings: string[];
}

/** Throws for an invalid value, because unintended gates verify nothing. An unknown key is appended to `warnings`. */
function readGatesFile(file: string, warnings: string[]): GatesFile {
  const json = readJson(file);
  const problems = schemaProblems(gatesFileSchema, json.value, json);
  if (problems.some(({ code }) => code !== "unknown-key")) throw new Error(problems.map(formatProblem).join("\n"));
  warnings.push(...problems.map(formatProblem));
  return json.value as GatesFile;
}

/**
 * A patch that replaces `command` also drops the gate's `requires`, except `paths`, which sets the gate's scope. One
 * that sets a directory replaces the packaged project lookup.
 */
function applyPatch(gate: Gate | undefined, patch: GatePatch): Partial<Gate> & GatePatch {
  const { command, changed, workingDirectory, workingDirectoryFrom } = patch;
  return {
    ...gate,
    ...(command && { requires: { paths: gate?.requires?.paths }, createCommand: undefined, scripts: undefined }),
    ...((workingDirectory || workingDirectoryFrom) && { findProjects: undefined }),
    coversOnlyDirectory: Boolean(workingDirectory && gate?.changed && !changed),
    ...patch,
  };
}

function mergeGatesFile(config: GateConfig, file: string): GateConfig {
  const warnings = [...config.warnings];
  const { gates: patches = [], ...settings } = readGatesFile(file, warnings);
  const gates = new Map(config.gates.map((gate) => [gate.id, gate]));
  for (const patch of patches) {
    const { command, ...gate } = applyPatch(gates.get(patch.id), patch);
    if (command) gates.set(gate.id, { ...gate, command });
    else warnings.push(`${file}: gate "${gate.id}" does not exist. To add it, set its "command".`);
  }
  return { ...config, ...settings, gates: [...gates.values()], warnings };
}

/** Loads the default gates, or those in `replacementFile`, and merges the project's gates file over them. */
export function loadConfig(root: string, replacementFile?: string): GateConfig {
  const defaults: GateConfig = { enabled: true, failFast: true, maxOutputLines: 60, gates: [], warnings: [] };
  const base = replacementFile
    ? mergeGatesFile(defaults, resolve(root, replacementFile))
    : { ...defaults, gates: defaultGates };
  const projectFile = join(root, projectGatesFile);
  return existsSync(projectFile) ? mergeGatesFile(base, projectFile) : base;
}
