import type { ExtensionContext, ToolCallEvent, ToolCallEventResult } from "@earendil-works/pi-coding-agent";
import { nameMatcher } from "../../base/globs.ts";
import type { Locations } from "../../config/locations.ts";
import type { PlannedCapability } from "../../plan/plan.ts";
import type { Capability } from "../../plugins/capability.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import type { ToolEvent } from "../../shell/tool-calls.ts";
import { fileTools } from "../../shell/tool-calls.ts";
import type { Activation, CallPrediction, FileExplanation } from "../kind.ts";
import { explainGlobs } from "../shared/explain-globs.ts";
import { matchesRule, matchesTool } from "./claude/match.ts";
import { createHookHandler, createHookMatcher } from "./handler.ts";

async function matchesClaudeCall({ claude }: Capability<"hook">, event: ToolEvent, locations: Locations) {
  if (!matchesTool(claude?.matcher, event.toolName, [])) return false;
  return !claude?.if || matchesRule(claude.if, event, [], locations);
}

export async function explainHookOnFile(
  capability: Capability<"hook">,
  files: string[],
  locations: Locations,
): Promise<FileExplanation | undefined> {
  const { event, match = {}, claude } = capability;
  if (event !== "tool_call" && event !== "tool_result") return undefined;
  const { tools = ["*"], paths = ["**"], pattern } = match;
  const listedTools = fileTools.filter(nameMatcher(tools));
  if (listedTools.length === 0) return { applies: false, text: `its tools are ${tools.join(", ")}` };
  const input = { path: `${locations.projectRoot}/${files[0]}` };
  const matchingTools: string[] = [];
  for (const toolName of listedTools) {
    if (await matchesClaudeCall(capability, { toolName, input }, locations)) matchingTools.push(toolName);
  }
  if (matchingTools.length === 0)
    return { applies: false, text: `it runs for ${[claude?.matcher, claude?.if].filter(Boolean).join(" if ")}` };
  const condition = pattern === undefined ? "" : ` if the text matches /${pattern}/`;
  return explainGlobs(`${event} of ${matchingTools.join(", ")}${condition}`, paths, files, { ignoreCase: true });
}

/** Runs the hook only if it has no code, or is a packaged guard. Those decide without side effects and without Pi. */
export async function predictHookDecision(
  planned: PlannedCapability<"hook">,
  event: ToolCallEvent,
  runtime: Runtime,
): Promise<CallPrediction | undefined> {
  const { capability } = planned;
  const { config } = runtime.workspace;
  const { event: name, origin, guard, module, command, failure } = capability;
  if (name !== "tool_call" || (origin === "packaged" && !guard)) return undefined;
  // The handler decides what an error in `match` means.
  const matchesCall = async (): Promise<boolean> =>
    (await createHookMatcher(capability, config)(event)) && matchesClaudeCall(capability, event, config);
  if (!(await matchesCall().catch(() => true))) return undefined;
  if (!failure && (module || command) && origin !== "packaged") return { outcome: "unknown" };
  const handler = createHookHandler(planned, { runtime } as Activation);
  const result = (await handler(event, {} as ExtensionContext)) as ToolCallEventResult | undefined;
  return result?.block ? { outcome: "blocks", reason: result.reason } : { outcome: "passes" };
}
