import type { HostedTool, ToolCall, ToolGroup } from "../../pi/tool.ts";
import { listGroups, selectGroups } from "../search/list-tools.ts";
import { rankDocuments } from "../search/rank.ts";

/** More than `tool_search` returns by default, because Pi ranks them again. */
const maxCandidates = 24;

/** The members with which a `codemode` script enumerates tools. */
const discoveryPattern = /\b(searchTools|ALL_TOOLS)\b/;

/** Returns the on-demand tools that a `tool_search` call may find, or that a `codemode` script may use. */
export async function findRequestedTools(
  { query, code }: Record<string, unknown>,
  groups: ToolGroup[],
  call: ToolCall,
): Promise<HostedTool[]> {
  if (typeof query === "string") {
    const documents = (await listGroups(selectGroups(groups, query), call)).flatMap(({ group, tools }) =>
      tools.map((tool) => ({ name: tool.name, description: tool.description, group: group.name, tool })),
    );
    return rankDocuments(documents, query)
      .slice(0, maxCandidates)
      .map(({ document }) => document.tool);
  }
  if (typeof code !== "string") return [];
  if (discoveryPattern.test(code)) return (await listGroups(groups, call)).flatMap(({ tools }) => tools);
  const identifiers = [...new Set(code.match(/[\w-]+/g))];
  const owners = groups.filter((group) => identifiers.some((identifier) => group.ownsTool(identifier)));
  return (await listGroups(owners, call)).flatMap(({ tools }) =>
    tools.filter(({ name }) => identifiers.includes(name)),
  );
}
