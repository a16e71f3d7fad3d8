import { formatProblem, getSeverity, messageOf } from "../../base/problems.ts";
import { downloadListedSource } from "../../plugins/sources/download-listed.ts";
import { SourceLocator } from "../../plugins/sources/locate.ts";
import { formatPin, readLock } from "../../plugins/sources/lock-file.ts";
import { formatConsentAfterChange, type HostCommand } from "../environment.ts";
import { createDownloadOptions } from "./support.ts";

/** Writes only to the store. A source that fails does not stop the others. */
export const runInstall: HostCommand = async (args, environment) => {
  if (args.length > 0) {
    const fix = `To add a source, run: ${environment.formatCommand("add <source>")}`;
    throw new Error(`install takes no arguments, but received "${args.join(" ")}". ${fix}`);
  }
  const { config } = await environment.loadWorkspace();
  const lines: string[] = [];
  const errors = config.problems
    .filter(({ code }) => code !== "unknown-key" && getSeverity({ code }) === "error")
    .map(formatProblem);
  const options = createDownloadOptions(config, environment, errors);
  for (const listed of config.plugins) {
    if (options.signal?.aborted) break;
    try {
      const entry = readLock(config, listed.origin).get(listed.text);
      await downloadListedSource(listed, config, { ...options, entry, isFrozen: true });
      const { problems } = await new SourceLocator(listed, config, () => entry).locatePlugins();
      errors.push(...problems.map(formatProblem));
      if (entry && problems.length === 0)
        lines.push(`Installed ${listed.text}${formatPin(entry) && ` (${formatPin(entry)})`}`);
    } catch (error) {
      errors.push(messageOf(error));
    }
  }
  if (lines.length + errors.length === 0) return { text: "No Git or npm source is listed in ai.json." };
  const pendingConsent = await formatConsentAfterChange(environment);
  return {
    text: [...lines, ...new Set(errors), ...pendingConsent].join("\n"),
    failed: errors.length > 0,
    reload: true,
  };
};
