// The Pi extension of an agent that has its own process.
import { onUnreportedRunEnd } from "@cratis/pi";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { JobDirectory, jobDirectoryVariable } from "./job-directory.ts";
import { applyAgentSettings } from "./settings.ts";
import { terminateShellGroupsOnExit } from "./shell-groups.ts";

const exitTimeoutMs = 2000;

export default function configureChild(pi: ExtensionAPI): void {
  const path = process.env[jobDirectoryVariable];
  // Without its settings the child would have no denylist, so Pi must exit.
  if (!path) throw new Error(`The environment variable ${jobDirectoryVariable} is not set.`);
  delete process.env[jobDirectoryVariable];
  const directory = new JobDirectory(path);
  const settings = directory.take("settings");
  if (!settings) throw new Error(`The agent's settings are missing from ${path}.`);
  applyAgentSettings(pi, settings, directory);
  terminateShellGroupsOnExit(pi);
  // Another extension may block the shutdown.
  onUnreportedRunEnd(pi, () => setTimeout(() => process.exit(0), exitTimeoutMs).unref());
}
