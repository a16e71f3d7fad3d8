import { existsSync } from "node:fs";
import { parseArgs } from "node:util";
import { formatTable } from "../base/format.ts";
import { findNearestMatch, suggestCorrection } from "../base/suggest.ts";
import { formatOptionValue } from "../plan/option-values.ts";
import type { PlannedCapability } from "../plan/plan.ts";
import { createKeyMatcher } from "../plan/settings.ts";
import type { Workspace } from "../plan/workspace.ts";
import { formatMissingPlugins, type HostCommand } from "./environment.ts";
import { explainCall } from "./explain-call.ts";
import { explainFile } from "./explain-file.ts";

export function describeCapability({
  capability,
  active,
  reason,
  exposure,
  options,
  contextChars,
}: PlannedCapability): string {
  const members = Object.entries(options).map(
    ([name, value]) => `${JSON.stringify(name)}:${formatOptionValue(capability, name, value)}`,
  );
  const rows: [string, unknown][] = [
    ["Kind", `${capability.kind} (${capability.origin})`],
    ["About", "description" in capability && capability.description],
    ["Paths", "paths" in capability && capability.paths?.join(", ")],
    ["Exposure", exposure],
    ["Options", members.length > 0 && `{${members.join(",")}}`],
    ["Cost", `${contextChars} characters a request`],
    ["Source", capability.source],
  ];
  const details = formatTable(rows.flatMap(([label, value]) => (value ? [[`  ${label}:`, String(value)]] : [])));
  return `${capability.id} is ${active ? "on" : "off"}: ${reason}\n${details}`;
}

/** A file need not exist. `a/b` is a path unless `a` is a plugin's name or nearly one, as in a misspelled id. */
function isPath(subject: string, { plugins }: Workspace): boolean {
  if (existsSync(subject) || /\.[^./\\]+$/.test(subject)) return true;
  const [firstSegment = "", ...otherSegments] = subject.split(/[/\\]/);
  const names = plugins.map(({ name }) => name);
  return otherSegments.length > 0 && findNearestMatch(firstSegment, names) === undefined;
}

export const runExplain: HostCommand = async (args, environment) => {
  const options = { all: { type: "boolean" }, command: { type: "string" } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const { all: showsAll = false, command } = values;
  const [subject = "", extra] = positionals;
  const unexpected = command === undefined ? extra : positionals[0];
  if (unexpected !== undefined)
    throw new Error(`The argument "${unexpected}" is unexpected. Put a command, or a path with spaces, in quotes.`);
  if (!subject && !command)
    throw new Error(
      `The file path or capability id is missing. Run: ${environment.formatCommand("explain <path or id>")}`,
    );
  const workspace = await environment.getActiveWorkspace();
  const addMissingPlugins = (text: string): string => [text, ...formatMissingPlugins(workspace)].join("\n\n");
  if (command) {
    const call = { toolName: "bash", input: { command } };
    return {
      text: addMissingPlugins(await explainCall("This command", call, workspace, { showsAll, listsPassed: true })),
    };
  }
  const { capabilities } = workspace.plan;
  const matchesSubject = createKeyMatcher(subject);
  const matching = capabilities.filter(
    ({ capability }) => matchesSubject(capability) || capability.localId === subject,
  );
  if (matching.length > 0) return { text: matching.map(describeCapability).join("\n\n") };
  if (isPath(subject, workspace)) return { text: addMissingPlugins(await explainFile(subject, workspace, showsAll)) };
  const ids = capabilities.map(({ capability }) => capability.id);
  const fix = `${suggestCorrection(subject, ids, "`status --all` lists the ids.")} For a new file, write ./${subject}`;
  throw new Error(addMissingPlugins(`"${subject}" is neither a file nor a capability. ${fix}`));
};
