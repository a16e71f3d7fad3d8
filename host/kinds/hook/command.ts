import { stripVTControlCharacters } from "node:util";
import type { ToolResultEvent } from "@earendil-works/pi-coding-agent";
import { pathMatcher } from "../../base/globs.ts";
import { realPath } from "../../base/paths.ts";
import { createPlaceholders } from "../../base/plugin-data.ts";
import { expandPlaceholders } from "../../base/variables.ts";
import type { Locations } from "../../config/locations.ts";
import { appendText, commandOf, mapTouchedFiles, type ToolEvent, targetPaths } from "../../shell/tool-calls.ts";
import { type HookRun, usesFilePlaceholder } from "./hook-run.ts";
import { runProgram } from "./program.ts";

/** Returns the values of `${file}`. They are absolute, so that no program takes one for an option. */
async function listFiles(event: ToolEvent, globs: string[], locations: Locations): Promise<string[]> {
  if (commandOf(event) === undefined) return targetPaths(event, locations.cwd).slice(0, 1);
  const matches = pathMatcher(globs, { ignoreCase: true });
  const matched = [...(await mapTouchedFiles(event, locations))].filter(([, names]) => names.some(matches));
  return [...new Set(matched.map(([path]) => realPath(path)))];
}

/** Runs the hook's command, once for each file if it uses `${file}`. Returns the output of the runs that failed. */
async function collectFailures({ planned, activation: { runtime }, event, signal }: HookRun): Promise<string[]> {
  const { capability } = planned;
  const { config } = runtime.workspace;
  const { command = "", args = [], match } = capability;
  let files: (string | undefined)[] = [undefined];
  if (usesFilePlaceholder(capability)) {
    const toolEvent = event as ToolResultEvent;
    files = toolEvent.isError ? [] : await listFiles(toolEvent, match?.paths ?? ["**"], config);
  }
  // At `agent_before_settle`, Pi 1.x passes three copies of the whole conversation in `context`.
  const input = { ...event, context: undefined };
  const failures: string[] = [];
  for (const file of files) {
    const placeholders = { ...createPlaceholders(capability, config), file };
    const expand = (text: string): string => expandPlaceholders(text, placeholders);
    const call = { command: expand(command), args: args.map(expand), input, placeholders, signal };
    const { code, output } = await runProgram(planned, runtime, call);
    if (code !== 0) failures.push(stripVTControlCharacters(output).trim() || `"${command}" exited with code ${code}.`);
  }
  return failures;
}

/** Runs a command hook that has no `protocol`, and returns the result for its event. */
export async function runCommandHook(run: HookRun): Promise<unknown> {
  const { id, event: name, command, args = [] } = run.planned.capability;
  const output = (await collectFailures(run)).join("\n");
  if (!output) return undefined;
  if (name === "tool_call") return { block: true, reason: `BLOCKED by ${id}: ${output}` };
  if (name === "tool_result") return appendText(run.event as ToolResultEvent, `[${id}] ${output}`);
  if (name !== "agent_before_settle") throw new Error(output);
  return { continue: true, message: `\`${[command, ...args].join(" ")}\` failed:\n${output}` };
}
