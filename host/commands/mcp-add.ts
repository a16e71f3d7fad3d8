import { lstatSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { writeAtomically } from "../base/atomic-write.ts";
import { readJson } from "../base/json.ts";
import { projectPluginsPath } from "../config/locations.ts";
import type { PlannedCapability } from "../plan/plan.ts";
import type { Workspace } from "../plan/workspace.ts";
import {
  type CommandEnvironment,
  formatConsentAfterChange,
  type HostCommand,
  type HostCommandResult,
} from "./environment.ts";
import { resolveNewPlugin } from "./new.ts";

export const addUsage = "add <id> <url> | add <id> -- <command> [argument]...";

const fileManagerFiles = [".DS_Store", "Thumbs.db", "desktop.ini"];

function parseTarget([first = "", ...rest]: string[]): object | undefined {
  if (/^https?:\/\/\S+$/i.test(first) && rest.length === 0) return { url: first };
  const [command, ...args] = rest;
  return first === "--" && command ? { command, args } : undefined;
}

/** Writes a project plugin with one server. It has no `--user`: a personal server would run without consent. */
export const runMcpAdd: HostCommand = async ([id = "", ...args], environment) => {
  const target = parseTarget(args);
  if (!target) throw new Error(`Usage: ${environment.formatCommand(`mcp ${addUsage}`)}`);
  const { directory } = await resolveNewPlugin(id, "mcp add docs https://example.com/mcp", environment);
  const file = join(directory, "manifest.json");
  const manifest = { name: id, capabilities: [{ kind: "mcp-server", id, ...target }] };
  writeAtomically(file, `${JSON.stringify(manifest, null, 2)}\n`);
  const pendingConsent = await formatConsentAfterChange(environment);
  return { text: [`Created ${file}`, ...pendingConsent].join("\n"), reload: true };
};

/** Reverts `mcp add`. Throws if the server's plugin has anything else, which would be lost. */
export function removeServerPlugin(
  { capability: { id, directory, source } }: PlannedCapability<"mcp-server">,
  { config }: Workspace,
  { formatCommand }: CommandEnvironment,
): HostCommandResult {
  const isOnlyContent =
    dirname(directory) === join(config.projectRoot, projectPluginsPath) &&
    !lstatSync(directory).isSymbolicLink() &&
    readdirSync(directory)
      .filter((name) => !fileManagerFiles.includes(name))
      .join() === "manifest.json" &&
    (readJson(source).value as { capabilities: unknown[] }).capabilities.length === 1;
  if (!isOnlyContent) {
    throw new Error(
      `${id} is not the only content of a plugin in .cratis/capabilities, so it was not removed. It is declared in ${source}. To turn it off, run: ${formatCommand(`disable ${id}`)}`,
    );
  }
  rmSync(directory, { recursive: true });
  return { text: `Removed ${directory}`, reload: true };
}
