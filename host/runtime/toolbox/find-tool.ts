import { validateSchema } from "../../base/schema.ts";
import { suggestCorrection } from "../../base/suggest.ts";
import type { HostedTool, ToolCall, ToolGroup } from "../../pi/tool.ts";

/** Returns the on-demand tool `name` after validating `args`. Lists only the groups that may own `name`. */
export async function findTool(name: string, args: unknown, groups: ToolGroup[], call: ToolCall): Promise<HostedTool> {
  const availableNames: string[] = [];
  // Try the longest prefix first: "db_admin_list" more likely belongs to "db_admin" than to "db".
  const owners = groups.filter((group) => group.ownsTool(name)).sort((a, b) => b.name.length - a.name.length);
  for (const group of owners) {
    const tools = await group.listTools(call, name);
    const tool = tools.find((candidate) => candidate.name === name);
    if (tool) {
      assertValidArguments(tool, args);
      return tool;
    }
    availableNames.push(...tools.map((candidate) => candidate.name));
  }
  throw new Error(
    `There is no on-demand tool "${name}". ${suggestCorrection(name, availableNames, 'Use "search" to find one.')}`,
  );
}

function assertValidArguments(tool: HostedTool, args: unknown): void {
  const errors = validateSchema(tool.parameters, args);
  if (errors.length === 0) return;
  const causes = errors.map(({ cause }) => cause).join(" ");
  throw new Error(`Invalid arguments for ${tool.name}: ${causes}\nParameters: ${JSON.stringify(tool.parameters)}`);
}
