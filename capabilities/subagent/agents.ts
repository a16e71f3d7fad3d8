import { type Capability, truncateText } from "@cratis/pi";

export type Agent = Capability<"agent">;

const maxSummaryLength = 200;
const maxListedAgents = 25;

const toSlug = (name: string): string =>
  name
    .trim()
    .toLowerCase()
    .replace(/[\s_]+/g, "-");

function formatAgent({ name, description }: Agent): string {
  const singleLineDescription = description.replace(/\s+/g, " ");
  const summary =
    singleLineDescription.length > maxSummaryLength
      ? `${truncateText(singleLineDescription, maxSummaryLength)}…`
      : singleLineDescription;
  return summary ? `- ${name}: ${summary}` : `- ${name}`;
}

/** Lists at most `maxListedAgents`: first those whose name contains `query`, then those that no plugin adds. */
export function listAgents(agents: readonly Agent[], query = ""): string {
  if (agents.length === 0) return "There are no agents.";
  const getRank = ({ name, plugin }: Agent): number =>
    query && toSlug(name).includes(toSlug(query)) ? 0 : plugin === "subagent" ? 1 : 2;
  const rows = agents
    .toSorted((a, b) => getRank(a) - getRank(b))
    .slice(0, maxListedAgents)
    .map(formatAgent);
  const omittedCount = agents.length - rows.length;
  if (omittedCount > 0) rows.push(`${omittedCount} more are not listed. Find them with the "search" of cratis_tools.`);
  return ["Agents:", ...rows].join("\n");
}

/** Prefers an exact match of `name`, then a match by slug: `Code Reviewer` finds `code-reviewer`. */
export function findAgent(agents: readonly Agent[], name: string): Agent {
  const agent =
    agents.find((candidate) => candidate.name === name) ??
    agents.find((candidate) => toSlug(candidate.name) === toSlug(name));
  if (!agent) throw new Error(`Unknown agent "${name}". ${listAgents(agents, name)}`);
  return agent;
}
