import { text } from "node:stream/consumers";
import { type McpLaunch, spawnTree, truncateText } from "@cratis/pi";

/** Earlier versions create the model directory when the server starts. */
const minimumVersion = "3.46.1";
const timeoutMs = 3000;

/** Rejects pre-releases, which may predate that change. */
export function isSupportedVersion(output: string): boolean {
  const version = /^(\d+\.\d+\.\d+)(\+\S+)?$/.exec(output.trim())?.[1];
  return version !== undefined && version.localeCompare(minimumVersion, "en", { numeric: true }) >= 0;
}

/** Runs `command --version`. Returns an error message unless it reports `minimumVersion` or later. */
export async function checkCliVersion(
  { command, cwd, env }: McpLaunch,
  sessionSignal: AbortSignal,
): Promise<string | undefined> {
  const requirement = `Screenplay requires the Cratis CLI ${minimumVersion} or later`;
  const signal = AbortSignal.any([sessionSignal, AbortSignal.timeout(timeoutMs)]);
  const cli = await spawnTree(command, ["--version"], { cwd, env, signal }).catch(() => undefined);
  if (!cli) return `${requirement}, and "${command}" was not found.`;
  cli.stdin.end();
  cli.stderr.resume();
  const [output, { code }] = await Promise.all([text(cli.stdout).catch(() => ""), cli.ended]);
  if (code === 0 && isSupportedVersion(output)) return undefined;
  const outcome =
    code === 0
      ? `printed ${JSON.stringify(truncateText(output.trim(), 100))}`
      : `failed or timed out after ${timeoutMs} ms`;
  return `${requirement}, and "${command} --version" ${outcome}.`;
}
