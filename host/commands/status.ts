import { parseArgs } from "node:util";
import { formatCount, formatStateMarker, formatTable } from "../base/format.ts";
import { isInside } from "../base/paths.ts";
import { formatProblem, getSeverity } from "../base/problems.ts";
import { suggestCorrection } from "../base/suggest.ts";
import type { PlannedCapability } from "../plan/plan.ts";
import { listPendingEffects } from "../plan/queries.ts";
import { createKeyMatcher } from "../plan/settings.ts";
import type { Workspace } from "../plan/workspace.ts";
import {
  type CommandEnvironment,
  formatMissingPlugins,
  formatPendingConsent,
  type HostCommand,
} from "./environment.ts";
import { limitLines } from "./limit-lines.ts";

const maxPluginRows = 12;
const maxListedItems = 3;
const sharedDescription = "cratis_tools, skill index headings";
const kindNouns: Record<string, string> = { "path-guidance": "path rule", "mcp-server": "server" };

const toStatusJson = ({ plan, problems }: Workspace): object => ({
  capabilities: plan.capabilities.map(({ capability: { id, kind }, active, reason, contextChars }) => ({
    id,
    kind,
    active,
    reason,
    contextChars,
  })),
  problems: problems.map(({ code, file, line, cause, fix }) => ({
    code,
    severity: getSeverity({ code }),
    file,
    line,
    message: `${cause} ${fix}`,
  })),
  contextChars: plan.contextChars,
});

const sumChars = (members: PlannedCapability[]): number => members.reduce((sum, each) => sum + each.contextChars, 0);

/** Returns the part of the total that belongs to no single capability. */
const countSharedChars = (plan: Workspace["plan"]): number => plan.contextChars - sumChars(plan.capabilities);

const formatChars = (chars: number): string => String(chars || "").padStart(6);

const formatHeading = ({ active, reason, exposure }: PlannedCapability): string =>
  `${active ? "On" : "Off"}: ${reason}${active && exposure === "on-demand" ? "; on demand" : ""}`;

const formatRow = ({ capability, active, contextChars }: PlannedCapability): string =>
  `${formatChars(contextChars)}  ${capability.kind.padEnd(13)}  ${formatStateMarker(active)} ${capability.id}`;

/** Each reason is given once, above its capabilities: side by side they would not fit a terminal. */
function formatCapabilityTable({ plan }: Workspace): string {
  const inactiveFirst = plan.capabilities.toSorted((a, b) => Number(a.active) - Number(b.active));
  const rows = [...Map.groupBy(inactiveFirst, formatHeading)].flatMap(([heading, members]) => [
    heading,
    ...members.map(formatRow),
  ]);
  const sharedChars = countSharedChars(plan);
  const sharedRows = sharedChars > 0 ? ["Shared", `${formatChars(sharedChars)}  ${sharedDescription}`] : [];
  return [" Chars  Kind             Capability", ...rows, ...sharedRows].join("\n");
}

function formatSummary({ config, plan }: Workspace): string {
  const activeCount = plan.capabilities.filter(({ active }) => active).length;
  return formatTable([
    ["Project:", config.hasAiJson ? config.projectRoot : `${config.projectRoot} (no .cratis/ai.json)`],
    ["Profiles:", config.hasAiJson ? plan.profiles.listed.join(", ") || "none" : "all"],
    ["Languages:", plan.profiles.languages.join(", ") || "all"],
    [
      "On (●):",
      `${activeCount} of ${plan.capabilities.length} capabilities, adding ${plan.contextChars} characters to each request`,
    ],
  ]);
}

/** Names the active kinds, or if nothing is active, the first reason. */
function describeMembers(members: PlannedCapability[]): string {
  const byKind = Map.groupBy(
    members.filter(({ active }) => active),
    ({ capability }) => capability.kind,
  );
  const counts = [...byKind].map(([kind, { length }]) => formatCount(length, kindNouns[kind] ?? kind));
  return counts.join(", ") || `off: ${members[0]?.reason}`;
}

function formatPluginRow(name: string, members: PlannedCapability[], description: string): string[] {
  const activeCount = members.filter(({ active }) => active).length;
  const counts = [activeCount, members.length - activeCount].map((count) => String(count || "").padStart(3));
  return [`${formatStateMarker(activeCount > 0)} ${name}`, ...counts, formatChars(sumChars(members)), description];
}

/** Each numeric column adds up to its total in the summary. */
function formatPluginTable({ plan }: Workspace): string {
  const plugins = [...Map.groupBy(plan.capabilities, ({ plugin }) => plugin.name)].toSorted(
    ([, a], [, b]) => sumChars(b) - sumChars(a),
  );
  const rows = plugins
    .slice(0, maxPluginRows)
    .map(([name, members]) => formatPluginRow(name, members, describeMembers(members)));
  const omitted = plugins.slice(maxPluginRows);
  const omittedMembers = omitted.flatMap(([, members]) => members);
  if (omitted.length > 0) rows.push(formatPluginRow(formatCount(omitted.length, "more plugin"), omittedMembers, ""));
  const sharedChars = countSharedChars(plan);
  if (sharedChars > 0) rows.push(["  shared", "", "", formatChars(sharedChars), sharedDescription]);
  return formatTable([["  Plugin", " On", "Off", " Chars", ""], ...rows]).replace(/^(.{77}).{2,}$/gm, "$1…");
}

function formatOverview(workspace: Workspace, environment: CommandEnvironment): string[] {
  const { formatCommand } = environment;
  const pendingCount = listPendingEffects(workspace.plan).length;
  const errorsFirst = workspace.problems.toSorted((a, b) => getSeverity(a).localeCompare(getSeverity(b)));
  const describeOmitted = (count: number): string => `… and ${count} more. Run: ${formatCommand("validate")}`;
  return [
    `${formatPluginTable(workspace)}\nFor why each capability is on or off: \`status <plugin>\` or \`status --all\`.`,
    formatSummary(workspace),
    ...(pendingCount > maxListedItems
      ? [
          `Waiting for your consent: ${pendingCount} items. \`status --all\` lists them.\nTo allow them, run: ${formatCommand("trust")}`,
        ]
      : formatPendingConsent(workspace, environment)),
    limitLines(errorsFirst.map(formatProblem), maxListedItems, describeOmitted).join("\n"),
  ];
}

/** Keeps the capabilities that one of `keys` matches, with their consent requests and their plugins' problems. */
function filterWorkspace(workspace: Workspace, keys: string[]): Workspace {
  const { plan, plugins } = workspace;
  const selected = new Set<PlannedCapability>();
  // A plugin that has failed to load may have problems and no capability.
  const selectedPlugins = new Set(plugins.filter(({ name }) => keys.includes(name)));
  for (const key of keys) {
    const matchesKey = createKeyMatcher(key);
    const matching = plan.capabilities.filter(({ capability }) => matchesKey(capability));
    const names = plugins.map(({ name }) => name);
    if (matching.length === 0 && !names.includes(key)) {
      const cause = `"${key}" matches no plugin or capability. ${suggestCorrection(key, names, "`status --all` lists the ids.")}`;
      throw new Error([cause, ...formatMissingPlugins(workspace)].join("\n\n"));
    }
    for (const planned of matching) {
      selected.add(planned);
      selectedPlugins.add(planned.plugin);
    }
  }
  const capabilities = [...selected];
  const requests = capabilities.flatMap(({ consent, withheldSettings }) => [
    consent?.key,
    ...withheldSettings.map(({ request }) => request.key),
  ]);
  return {
    ...workspace,
    plan: {
      ...plan,
      capabilities,
      consent: plan.consent.filter(({ key }) => requests.includes(key)),
      contextChars: sumChars(capabilities),
    },
    problems: workspace.problems.filter(({ file }) =>
      selectedPlugins.values().some(({ directory }) => isInside(directory, file)),
    ),
  };
}

// The summary and the problems come last, so that they stay visible in a terminal.
export const runStatus: HostCommand = async (args, environment) => {
  const options = { json: { type: "boolean" }, all: { type: "boolean" } } as const;
  const { values, positionals: keys } = parseArgs({ args, options, allowPositionals: true });
  const activeWorkspace = await environment.getActiveWorkspace();
  const workspace = keys.length > 0 ? filterWorkspace(activeWorkspace, keys) : activeWorkspace;
  if (values.json) return { text: JSON.stringify(toStatusJson(workspace), null, 2) };
  const parts =
    values.all || keys.length > 0
      ? [
          formatCapabilityTable(workspace),
          formatSummary(workspace),
          ...formatPendingConsent(workspace, environment),
          workspace.problems.map(formatProblem).join("\n"),
        ]
      : formatOverview(workspace, environment);
  return { text: parts.filter(Boolean).join("\n\n") };
};
