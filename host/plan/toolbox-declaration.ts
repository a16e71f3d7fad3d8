import { formatCount, toSingleLine } from "../base/format.ts";
import { countDeclarationChars, type ToolDeclaration, type ToolGroupSummary } from "../pi/tool.ts";

export const toolboxName = "cratis_tools";

const maxGroupListChars = 1_500;
const maxSummaryChars = 200;

/** Returns one line for each group while they fit, then only names, and then a count. */
function formatGroups(groups: ToolGroupSummary[]): string[] {
  const summaries = new Map(groups.map(({ name, summary }) => [name, summary]));
  let nameChars = summaries.keys().reduce((sum, name) => sum + name.length + 2, 0);
  let freeChars = maxGroupListChars;
  const lines: string[] = [];
  const names: string[] = [];
  for (const [name, summary] of summaries) {
    if (name.length + 2 > freeChars) break;
    nameChars -= name.length + 2;
    const line = `- ${name}: ${toSingleLine(summary, maxSummaryChars)}`;
    const hasRoom = line.length + 1 + Math.min(nameChars, maxGroupListChars / 2) <= freeChars;
    (hasRoom ? lines : names).push(hasRoom ? line : name);
    freeChars -= hasRoom ? line.length + 1 : name.length + 2;
  }
  const omittedCount = summaries.size - lines.length - names.length;
  if (omittedCount > 0) names.push(formatCount(omittedCount, "more group"));
  return names.length > 0 ? [...lines, `- ${names.join(", ")}`] : lines;
}

export const createToolboxDeclaration = (groups: ToolGroupSummary[]): ToolDeclaration => ({
  name: toolboxName,
  description: [
    '{"search": "words"} finds unlisted or inactive tools, skills, agents, rules; {"call": "name", "arguments": {...}} runs a tool.',
    ...(groups.length > 0 ? ["Tools:", ...formatGroups(groups)] : []),
  ].join("\n"),
  parameters: {
    type: "object",
    properties: {
      search: { type: "string" },
      call: { type: "string" },
      arguments: { type: "object", additionalProperties: true },
    },
  },
});

export const countToolboxChars = (groups: ToolGroupSummary[]): number =>
  countDeclarationChars(createToolboxDeclaration(groups));
