import type { HostedTool } from "../../pi/tool.ts";
import type { PlannedCapability } from "../../plan/plan.ts";
import type { Activation } from "../kind.ts";
import { toPortableTool } from "./portable-schema.ts";
import { getServer } from "./registry.ts";

/** Starts the server and keeps Pi's tools synchronized with its tool list. `McpServer` reports a failed start. */
export async function declareDirectTools(
  planned: PlannedCapability<"mcp-server">,
  activation: Activation,
): Promise<void> {
  const { pi, runtime, toolbox } = activation;
  const declarations = new Map<string, string>();
  /** Pi cannot unregister a tool, so a tool that the server removes is deactivated until it is listed again. */
  let deactivatedNames: string[] = [];

  function syncTools(tools: HostedTool[]): void {
    for (const tool of tools) {
      const declaration = JSON.stringify(tool);
      if (declarations.get(tool.name) !== declaration) toolbox.declareTool(pi, tool);
      declarations.set(tool.name, declaration);
    }
    const listedNames = new Set(tools.map(({ name }) => name));
    const isRemoved = (name: string): boolean => declarations.has(name) && !listedNames.has(name);
    const enabledNames = [...new Set([...pi.getActiveTools(), ...deactivatedNames])];
    if (deactivatedNames.length > 0 || enabledNames.some(isRemoved))
      pi.setActiveTools(enabledNames.filter((name) => !isRemoved(name)));
    deactivatedNames = enabledNames.filter(isRemoved);
  }

  const server = getServer(planned, activation);
  server.onTools = (tools) => syncTools(tools.map(toPortableTool));
  pi.on("before_agent_start", () => server.refreshTools(runtime.lifetime.signal));
  await server.listCurrentTools(runtime.lifetime.signal).catch(() => undefined);
}
