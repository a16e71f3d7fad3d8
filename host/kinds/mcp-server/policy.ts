import type { Context } from "../../api/context.ts";
import type { McpCall, McpLaunch, McpServerInfo, McpServerModule } from "../../api/mcp.ts";
import { isRecord } from "../../base/json.ts";
import { ignoreErrors } from "../../base/problems.ts";
import type { ToolCall, ToolResult } from "../../pi/tool.ts";
import type { PlannedCapability } from "../../plan/plan.ts";
import type { Capability } from "../../plugins/capability.ts";
import { redactResult, runWithRedactedErrors } from "../../runtime/redact-errors.ts";
import type { ServerHost } from "./registry.ts";

/** A server's timeouts, and its module's callbacks bound to their contexts, with defaults for missing ones. */
export interface McpServerPolicy {
  startTimeoutMs: number;
  timeoutMs: number;
  singleThreaded: boolean;
  isOptional: boolean;
  beforeStart(launch: McpLaunch, timeoutSignal: AbortSignal): Promise<McpLaunch>;
  checkServer(server: McpServerInfo): Promise<void>;
  aroundCall(mcpCall: McpCall, name: string, call: ToolCall): Promise<ToolResult>;
}

type Server = PlannedCapability<"mcp-server">;

/**
 * Returns `planned`, then the packaged server that it replaces, from which it inherits its unset timeouts and module.
 */
function getInheritanceChain(planned: Server, all: PlannedCapability[]): Server[] {
  const id = planned.capability.localId.toLowerCase();
  const isPackaged = (candidate: PlannedCapability): candidate is Server =>
    candidate.capability.kind === "mcp-server" &&
    candidate.capability.origin === "packaged" &&
    candidate.capability.localId === id;
  return [planned, ...all.filter(isPackaged)];
}

export async function loadServerPolicy(planned: Server, { pi, ctx, runtime }: ServerHost): Promise<McpServerPolicy> {
  const chain = getInheritanceChain(planned, runtime.workspace.plan.capabilities);
  const findDefiningServer = (key: keyof Capability<"mcp-server">): Server | undefined =>
    chain.find(({ capability }) => capability[key]);
  const owner = findDefiningServer("module");
  const module = (owner ? await runtime.loadExport(owner, isRecord, "an object") : {}) as McpServerModule;
  const subject = owner ?? planned;
  // Both are undefined in `cratis-pi mcp`, which runs outside Pi.
  const piContext = { pi: ctx, piApi: pi } as Pick<Context, "pi" | "piApi">;
  const createContext = (signal?: AbortSignal): Context => runtime.contexts.create(subject, piContext, signal);
  return {
    startTimeoutMs: findDefiningServer("startTimeoutMs")?.capability.startTimeoutMs ?? 15_000,
    timeoutMs: findDefiningServer("timeoutMs")?.capability.timeoutMs ?? 60_000,
    singleThreaded: findDefiningServer("singleThreaded") !== undefined,
    isOptional: ignoreErrors(() => module.isOptional?.(createContext())) ?? false,
    beforeStart: async (launch, timeoutSignal) =>
      (await runWithRedactedErrors(subject, () => module.beforeStart?.(launch, createContext(timeoutSignal)))) ??
      launch,
    checkServer: (server) => runWithRedactedErrors(subject, () => module.checkServer?.(server, createContext())),
    async aroundCall(mcpCall, name, { id, signal, progress, ctx }) {
      const aroundCall = module.aroundCall?.bind(module);
      if (!aroundCall) return mcpCall.send();
      const extra = { ...piContext, progress, pi: ctx, call: { id, name } };
      const context = runtime.contexts.create(subject, extra, signal);
      return redactResult(
        subject,
        await runWithRedactedErrors(subject, () => aroundCall(mcpCall, context)),
        mcpCall.args,
      );
    },
  };
}
