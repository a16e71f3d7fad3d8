import { truncateText } from "../../base/truncate.ts";
import type { ToolCall, ToolGroup } from "../../pi/tool.ts";
import type { Plan } from "../../plan/plan.ts";
import {
  createToolEntry,
  listAgentEntries,
  listInactiveEntries,
  listRuleEntries,
  type SearchEntry,
  type SkillSource,
} from "./entries.ts";
import { type GroupListing, listGroups, selectGroups } from "./list-tools.ts";
import { type Match, rankDocuments } from "./rank.ts";

export interface SearchSources {
  groups: ToolGroup[];
  skills?: SkillSource | undefined;
  plan: Plan;
  /** Whether the model has a tool that runs agents. */
  canDelegate: boolean;
}

const maxResultChars = 5_000;
const maxDetailedMatches = 6;
const maxInactiveMatches = 2;
const maxNoteChars = 3_000;
const maxNameListChars = 700;
/** The fraction of the best score below which a match is left out. */
const minRelativeScore = 0.3;
const separator = "\n\n";

/** A group's error matters only to a query that is about that group. */
function createFailureEntry({ group, failure }: GroupListing): SearchEntry[] {
  const format = () => truncateText(`${group.name} is unavailable: ${failure}`, maxNoteChars);
  return failure ? [{ name: group.name, description: group.summary, group: group.name, format }] : [];
}

/** Merges the skills' full-text ranking into the ranking of all `entries` by name and description. */
function rankEntries(entries: SearchEntry[], query: string, skills: SkillSource | undefined): Match<SearchEntry>[] {
  const skillEntries = new Set(skills?.entries);
  const bySummary = Object.groupBy(rankDocuments(entries, query), ({ document }) =>
    skillEntries.has(document) ? "skills" : "others",
  );
  // A word that most bodies use, such as "review", scores low in the full text even for the skills that it names. The
  // skill of each rank therefore scores at least as much as the one of that rank by name and description.
  const skillMatches = (skills?.rank(query) ?? []).map(({ document, score }, rank) => ({
    document,
    score: Math.max(score, bySummary.skills?.[rank]?.score ?? 0),
  }));
  return [...(bySummary.others ?? []), ...skillMatches].sort((a, b) => b.score - a.score);
}

function selectMatches(matches: Match<SearchEntry>[]): SearchEntry[] {
  const minScore = (matches[0]?.score ?? 0) * minRelativeScore;
  return matches.filter(({ score }) => score >= minScore).map(({ document }) => document);
}

function formatNames(title: string, entries: SearchEntry[], maxChars: number): string {
  const text = `${title} (search for a name to get its details): ${entries.map(({ name }) => name).join(", ")}`;
  return text.length <= maxChars ? text : `${text.slice(0, text.lastIndexOf(", ", maxChars - 3))}, …`;
}

/** Returns the distinct texts of `entries` that fit in `maxNoteChars`. */
async function formatNotes(entries: SearchEntry[]): Promise<string[]> {
  const notes: string[] = [];
  for (const text of new Set(await Promise.all(entries.map((entry) => entry.format()))))
    if (text && [...notes, text].join(separator).length <= maxNoteChars) notes.push(text);
  return notes;
}

async function formatResult(matches: SearchEntry[], notes: string[]): Promise<string> {
  const parts: string[] = [];
  const countFreeChars = (): number => maxResultChars - [...parts, ...notes, ""].join(separator).length;
  const shown: SearchEntry[] = [];
  for (const entry of matches.slice(0, maxDetailedMatches)) {
    const text = await entry.format();
    if (text && text.length > countFreeChars() && shown.length > 0) break;
    shown.push(entry);
    if (text) parts.push(truncateText(text, countFreeChars()));
    const instructions = entry.toolGroup?.takeInstructions?.(countFreeChars());
    if (instructions) notes.push(instructions);
  }
  const others = matches.slice(shown.length);
  if (others.length > 0 && countFreeChars() > 200)
    parts.push(formatNames("Other matches", others, Math.min(maxNameListChars, countFreeChars())));
  return [...(matches.length === 0 ? ["Nothing active matches."] : parts), ...notes].join(separator);
}

/** Returns the result of a `cratis_tools` search: at most 5,000 characters. An empty `query` lists the tools' names. */
export async function searchCapabilities(query: string, sources: SearchSources, call: ToolCall): Promise<string> {
  const { groups, skills, plan, canDelegate } = sources;
  const hasExactName = ({ name }: SearchEntry): boolean => name.toLowerCase() === query.trim().toLowerCase();
  const content = [
    ...(skills?.entries ?? []),
    ...(canDelegate ? listAgentEntries(plan) : []),
    ...listRuleEntries(plan),
  ];
  const inactive = new Set(listInactiveEntries(plan));
  const namedInactive = [...inactive].filter(hasExactName);
  const selectedGroups = selectGroups(groups, query);
  // Looking up a skill by name must not start every server.
  const isLookup = selectedGroups === groups && (content.some(hasExactName) || namedInactive.length > 0);
  const listings = await listGroups(isLookup ? [] : selectedGroups, call);
  const tools = listings.flatMap(({ group, tools }) => tools.map((tool) => createToolEntry(tool, group)));
  if (query.trim() === "")
    return tools.length > 0 ? formatNames("Tools", tools, maxResultChars) : "There are no on-demand tools.";

  const active = [...tools, ...content];
  const failures = listings.flatMap(createFailureEntry);
  const ranked = selectMatches(rankEntries([...active, ...failures, ...inactive], query, skills));
  const unavailable = new Set([...failures, ...inactive]);
  const matches = new Set([...active.filter(hasExactName), ...ranked.filter((entry) => !unavailable.has(entry))]);
  const inactiveMatches = ranked.slice(0, maxDetailedMatches).filter((entry) => inactive.has(entry));
  const failedMatches = failures.filter((entry) => selectedGroups !== groups || ranked.includes(entry));
  const notes = await formatNotes([
    ...failedMatches,
    ...[...namedInactive, ...inactiveMatches].slice(0, maxInactiveMatches),
  ]);
  return formatResult([...matches], notes);
}
