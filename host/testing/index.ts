// `@cratis/pi/testing`: runs plugins in the real Pi against a scripted model. docs/api.md describes it.
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { PiProcess } from "./pi-process.ts";
import { type ProjectOptions, type RunOptions, TestProject } from "./project.ts";

export { call, type ModelRequest, type Script, type ScriptedCall, type ScriptedModel, type Turn } from "./model.ts";
export type { PiEvent, PiProcess, ToolOutcome } from "./pi-process.ts";
export { type Files, type Finished, type ProjectOptions, type RunOptions, TestProject } from "./project.ts";

/** Runs one prompt in a temporary project with the plugin in `directory` loaded, then removes the project. */
export async function runPlugin(
  directory: string | URL,
  options: ProjectOptions & RunOptions = {},
): Promise<PiProcess> {
  const project = new TestProject(options);
  try {
    // A personal plugin needs no consent, and may be outside the project.
    const plugins = [typeof directory === "string" ? resolve(directory) : fileURLToPath(directory)];
    project.write({ "cratis/ai.json": { plugins } }, project.agentDir);
    return await project.run(options);
  } finally {
    await project.dispose();
  }
}
