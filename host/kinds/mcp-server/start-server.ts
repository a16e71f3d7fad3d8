import { withTimeout } from "../../base/timeout.ts";
import { truncateText } from "../../base/truncate.ts";
import type { PlannedCapability } from "../../plan/plan.ts";
import { formatErrorCause, LoginRequiredError, type ServerChannel } from "./channel.ts";
import type { Connection } from "./connection.ts";
import type { Elicit } from "./elicitation.ts";
import { resolveEndpoint } from "./endpoint.ts";
import { listFeatureTools } from "./feature-tools.ts";
import { createLaunchOptions, redactInheritedSecrets } from "./launch.ts";
import type { McpServerPolicy } from "./policy.ts";
import { ProcessChannel } from "./process-channel.ts";
import type { ServerHost } from "./registry.ts";
import type { ServerLog } from "./server-log.ts";
import type { ToolListing } from "./tool-cache.ts";
import { parseToolList } from "./tool-list.ts";
import { bindOptions } from "./variables.ts";

const maxInstructionsChars = 8192;

export interface StartContext extends ServerHost {
  planned: PlannedCapability<"mcp-server">;
  policy: McpServerPolicy;
  log: ServerLog;
}

/** A connected server instance and its tool list. */
export interface StartedServer extends ToolListing {
  connection: Connection;
}

async function openChannel(context: StartContext, timeoutSignal: AbortSignal): Promise<ServerChannel> {
  const { planned, policy, runtime, log } = context;
  const capability = bindOptions(planned);
  const { config } = runtime.workspace;
  runtime.modules.assertConsent(planned);
  if (capability.url)
    return (await import("./http-channel.ts")).createHttpChannel(resolveEndpoint(capability, config, log.redactor));
  const launch = await policy.beforeStart(createLaunchOptions(capability, config), timeoutSignal);
  redactInheritedSecrets(launch, log.redactor);
  AbortSignal.any([timeoutSignal, runtime.lifetime.signal]).throwIfAborted();
  return ProcessChannel.start(launch, config.projectRoot, log);
}

function createLazyElicit({ planned, ctx }: StartContext): Elicit | undefined {
  if (!ctx?.hasUI) return undefined;
  return async (request, signal) =>
    (await import("./elicitation.ts")).createElicit(planned.capability.localId, ctx)(request, signal);
}

export async function listTools(
  connection: Connection,
  { planned, policy, runtime }: StartContext,
  timeoutSignal: AbortSignal,
): Promise<StartedServer> {
  const listing = await connection.listTools(AbortSignal.any([timeoutSignal, runtime.lifetime.signal]));
  const { tools, skipped } = parseToolList(listing.tools);
  await policy.checkServer({ name: listing.name, version: listing.version, tools });
  if (skipped.length > 0) {
    const names = skipped.slice(0, 10).join(", ");
    const cause = "a tool requires a unique name and an object schema of at most 64 KiB";
    runtime.reporter.notifyOnce(
      `MCP server "${planned.capability.localId}" has invalid tools, which were skipped: ${names}; ${cause}.`,
      "warning",
    );
  }
  return {
    connection,
    tools: [...tools, ...listFeatureTools(listing.capabilities, tools)],
    instructions: truncateText(listing.instructions?.trim() ?? "", maxInstructionsChars),
  };
}

/** Starts the server and lists its tools. On failure, closes the channel and throws. */
export async function startServer(context: StartContext): Promise<StartedServer> {
  const { planned, policy, runtime, log } = context;
  const { startTimeoutMs, timeoutMs, singleThreaded } = policy;
  let channel: ServerChannel | undefined;
  try {
    return await withTimeout("initialization", startTimeoutMs, async (timeoutSignal) => {
      const opened = await openChannel(context, timeoutSignal);
      channel = opened;
      // Cleanups run in sequence. The listener lets all servers shut down at the same time.
      runtime.lifetime.signal.addEventListener("abort", () => void opened.close());
      runtime.lifetime.defer(`Shutdown of MCP server "${planned.capability.localId}"`, () => opened.close());
      // Imported after the spawn, so that the library loads while the server starts.
      const { Connection } = await import("./client-library.ts");
      const connection = new Connection(opened, { timeoutMs, singleThreaded, log, elicit: createLazyElicit(context) });
      await connection.open(AbortSignal.any([timeoutSignal, runtime.lifetime.signal]), startTimeoutMs);
      return listTools(connection, context, timeoutSignal);
    });
  } catch (error) {
    void channel?.close();
    if (!channel) throw error;
    const message = channel.formatFailure(formatErrorCause(error, log.redactor));
    throw error instanceof LoginRequiredError ? new LoginRequiredError(message) : new Error(message);
  }
}
