import { formatCommandLine } from "../../base/format.ts";
import { shutdownTimeoutMs } from "../../base/lifetime.ts";
import { listVariables } from "../../base/variables.ts";
import { formatOptionValue } from "../../plan/option-values.ts";
import type { Capability } from "../../plugins/capability.ts";
import type { HookHandler } from "../../runtime/tool-hooks/call-hooks.ts";
import type { Activation, Kind } from "../kind.ts";
import { describeModuleExecution } from "../shared/module-execution.ts";
import { activateContextHooks } from "./claude/context.ts";
import { getClaudeEvent } from "./claude/entry.ts";
import { activateSettleHooks } from "./continuations.ts";
import { type ActiveHook, createHookHandler } from "./handler.ts";
import { getHookTimeoutMs } from "./hook-run.ts";
import { validateHook } from "./validate.ts";

/** Names the variables and omits their values, which may be secrets. */
function describeCommand(capability: Capability<"hook">): string {
  const { event, command = "", args = [], env = {}, protocol } = capability;
  // With a protocol, `command` may be a shell script, so it is not quoted.
  const commandLine = args.length > 0 ? `${command} ${formatCommandLine(args)}` : command;
  const [names, sources] = [Object.keys(env).join(", "), listVariables(...Object.values(env)).join(", ")];
  return [
    `runs at ${protocol ? getClaudeEvent(capability) : event}: ${commandLine}`,
    names && `, with the variables ${names}`,
    sources && `, and reads ${sources} from your environment`,
  ].join("");
}

function addToolHook(
  { capability, handler }: ActiveHook,
  event: "tool_call" | "tool_result",
  { pi, runtime }: Activation,
): void {
  const { guard, module, protocol, match, origin } = capability;
  // A hook that cannot rewrite the input can only block, so it must see the final input too.
  const isGuard = guard || (event === "tool_call" && !module && !protocol);
  const isResultGuard = event === "tool_result" && guard;
  const runsLast = isResultGuard && origin === "packaged";
  runtime.toolHooks.add(pi, {
    event,
    handler,
    isGuard,
    runsLast,
    checksMessages: isResultGuard && !match && !protocol,
  });
}

export const hook: Kind<"hook"> = {
  validateEntry: validateHook,

  describeExecution: (capability) =>
    capability.command ? describeCommand(capability) : describeModuleExecution(capability),

  describeSettingEffect(capability, name, value) {
    if (!capability.guard || (name === "enabled" && value === true) || name === "exposure") return undefined;
    return name === "enabled"
      ? "this guard is disabled"
      : `this guard's "${name}" is ${formatOptionValue(capability, name, value)}`;
  },

  async activate(active, activation) {
    const { pi, ctx, startEvent, runtime } = activation;
    const startHooks: ActiveHook[] = [];
    const settleHooks: ActiveHook[] = [];
    const contextHooks: ActiveHook[] = [];
    runtime.reporter.tryEach(active, (planned) => {
      const { capability } = planned;
      const { id, event, protocol } = capability;
      const handler = createHookHandler(planned, activation);
      if (event === "tool_call" || event === "tool_result") addToolHook({ capability, handler }, event, activation);
      else if (event === "agent_before_settle") settleHooks.push({ capability, handler });
      else if (protocol && (event === "session_start" || event === "input")) contextHooks.push({ capability, handler });
      else if (event === "session_start") startHooks.push({ capability, handler });
      else if (event === "session_shutdown") {
        // The handler enforces the hook's own timeout. The additional time is for importing its module.
        const timeoutMs = getHookTimeoutMs(planned) + shutdownTimeoutMs;
        runtime.lifetime.defer(`Hook ${id}`, (shutdown) => handler(shutdown, ctx), timeoutMs);
      } else (pi.on as (event: string, handler: HookHandler) => void)(event, handler);
    });
    if (settleHooks.length > 0) activateSettleHooks(settleHooks, activation);
    if (contextHooks.length > 0) activateContextHooks(contextHooks, activation);
    for (const { handler } of startHooks) await handler(startEvent, ctx);
  },

  explainFile: async (...args) => (await import("./explain.ts")).explainHookOnFile(...args),

  predictDecision: async (...args) => (await import("./explain.ts")).predictHookDecision(...args),
};
