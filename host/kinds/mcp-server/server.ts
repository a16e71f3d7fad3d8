import type { Progress } from "@modelcontextprotocol/client";
import { messageOf } from "../../base/problems.ts";
import { raceWithSignal, withTimeout } from "../../base/timeout.ts";
import { resolveUserPath } from "../../config/locations.ts";
import { getResultText, type HostedTool, type ToolCall, type ToolResult } from "../../pi/tool.ts";
import type { PlannedCapability } from "../../plan/plan.ts";
import { LoginRequiredError, SessionExpiredError } from "./channel.ts";
import type { ListedTool } from "./feature-tools.ts";
import { loadServerPolicy, type McpServerPolicy } from "./policy.ts";
import type { ServerHost } from "./registry.ts";
import { appendResultText, convertResult, formatProgress } from "./results.ts";
import { ServerLog } from "./server-log.ts";
import { listTools, type StartContext, type StartedServer, startServer } from "./start-server.ts";
import { getFileStem, readCachedListing, type ToolListing, writeCachedListing } from "./tool-cache.ts";
import { assignToolNames, createReservedNameMatcher } from "./tool-names.ts";
import { createRedactor } from "./variables.ts";

/** How long searches skip a server after its start has timed out. */
const retryDelayMs = 60_000;
const maxInstructedResultChars = 20_000;

interface RunningServer extends StartedServer {
  policy: McpServerPolicy;
  hostedTools: HostedTool[];
}

/** One MCP server in a session. It is started on first use, and restarted on the first use after it exits. */
export class McpServer {
  readonly log: ServerLog;
  /** Called with each tool list that the server returns. */
  onTools: ((tools: HostedTool[]) => void) | undefined;
  readonly #planned: PlannedCapability<"mcp-server">;
  readonly #host: ServerHost;
  #running: RunningServer | undefined;
  #pendingUpdate: Promise<RunningServer> | undefined;
  /** Set if the last start failed. */
  #startFailure: { error: Error; retryAt: number } | undefined;
  #instructions: string | undefined;
  #hasSentInstructions = false;

  constructor(planned: PlannedCapability<"mcp-server">, host: ServerHost) {
    const { capability } = planned;
    const { lifetime, workspace } = host.runtime;
    const logFile = resolveUserPath(workspace.config, "logs", "mcp", `${getFileStem(capability)}.log`);
    this.#planned = planned;
    this.#host = host;
    this.log = new ServerLog(logFile, createRedactor(planned));
    lifetime.defer(`The log of MCP server "${capability.localId}"`, () => this.log.flushLines());
    // The summary may omit the instructions.
    host.pi?.on("session_compact", () => {
      this.#hasSentInstructions = false;
    });
  }

  get state(): "running" | "failed" | "stopped" {
    return this.#running?.connection.isOpen ? "running" : this.#startFailure ? "failed" : "stopped";
  }

  /** Starts the server if it is not running. */
  async listCurrentTools(signal: AbortSignal): Promise<HostedTool[]> {
    return (await this.#ensureRunning(signal)).hostedTools;
  }

  /** Uses the cached tool list if there is one, so that the server is not started. */
  async listSearchableTools(signal: AbortSignal): Promise<HostedTool[]> {
    if (this.#startFailure && performance.now() < this.#startFailure.retryAt) throw this.#startFailure.error;
    const { config } = this.#host.runtime.workspace;
    const listing = this.state === "stopped" && readCachedListing(this.#planned.capability, config);
    return listing ? this.#adoptListing(listing) : this.listCurrentTools(signal);
  }

  /** Reloads the tool list if a running server has sent `tools/list_changed`. Never rejects. */
  async refreshTools(signal: AbortSignal): Promise<void> {
    if (this.state === "running") await this.#ensureRunning(signal).catch(() => undefined);
  }

  /** Returns the server's `instructions` for the model, once until the next compaction. */
  takeInstructions(maxChars: number = Number.POSITIVE_INFINITY): string | undefined {
    if (this.#hasSentInstructions || !this.#instructions) return undefined;
    const text = `Instructions from MCP server "${this.#planned.capability.localId}":\n${this.#instructions}`;
    this.#hasSentInstructions = text.length <= maxChars;
    return this.#hasSentInstructions ? text : undefined;
  }

  /** Returns the text of the prompt `name`, or without it the list of prompts. */
  async getPrompt(name: string | undefined, args: Record<string, string>, signal: AbortSignal): Promise<string> {
    const tool = (await this.#ensureRunning(signal)).tools.find(({ feature }) => feature === "prompts");
    if (!tool) throw this.#createError("has no prompts.");
    return getResultText(await this.#sendCall(tool, { name, arguments: args }, signal, () => undefined));
  }

  /** The next use starts the server again. */
  async stopServer(): Promise<void> {
    await this.#pendingUpdate?.catch(() => undefined);
    this.#startFailure = undefined;
    await this.#running?.connection.close();
  }

  async #ensureRunning(signal: AbortSignal): Promise<RunningServer> {
    const running = this.#running;
    if (!this.#pendingUpdate && running?.connection.isOpen && !running.connection.isToolListStale) return running;
    signal.throwIfAborted();
    this.#pendingUpdate ??= this.#update().finally(() => {
      this.#pendingUpdate = undefined;
    });
    return raceWithSignal(this.#pendingUpdate, signal);
  }

  async #update(): Promise<RunningServer> {
    const { runtime } = this.#host;
    const policy = await loadServerPolicy(this.#planned, this.#host);
    const context = { ...this.#host, planned: this.#planned, policy, log: this.log };
    const started = await (this.#running?.connection.isOpen
      ? this.#reloadTools(this.#running, context)
      : this.#start(context));
    runtime.lifetime.signal.throwIfAborted();
    this.#running = { ...started, policy, hostedTools: this.#adoptListing(started) };
    writeCachedListing(this.#planned.capability, runtime.workspace.config, started, this.log.redactor);
    this.onTools?.(this.#running.hostedTools);
    return this.#running;
  }

  async #start(context: StartContext): Promise<StartedServer> {
    const { runtime, policy, ctx } = context;
    const deadline = performance.now() + policy.startTimeoutMs;
    try {
      const started = await startServer(context);
      this.#startFailure = undefined;
      this.log.appendEvent("Connected.");
      return started;
    } catch (cause) {
      runtime.lifetime.signal.throwIfAborted();
      const error = this.#createError(`did not start: ${messageOf(cause)}`);
      // A UI already shows the result of the call that needed the login. A direct server starts without a call.
      const isShown = cause instanceof LoginRequiredError && ctx?.hasUI && this.#planned.exposure !== "direct";
      if (ctx && !this.#startFailure && !isShown)
        runtime.reporter.notifyOnce(error.message, policy.isOptional ? "info" : "error");
      // A timer can fire a few milliseconds early.
      this.#startFailure = { error, retryAt: performance.now() > deadline - 10 ? deadline + retryDelayMs : 0 };
      throw error;
    }
  }

  async #reloadTools({ connection }: RunningServer, context: StartContext): Promise<StartedServer> {
    const requestTools = (timeoutSignal: AbortSignal): Promise<StartedServer> =>
      listTools(connection, context, timeoutSignal);
    try {
      return await withTimeout("the tools/list request", context.policy.startTimeoutMs, requestTools);
    } catch (cause) {
      void connection.close();
      if (cause instanceof SessionExpiredError) return this.#start(context);
      throw this.#createError(`failed to list its tools: ${connection.formatFailure(cause)}`);
    }
  }

  #adoptListing({ tools, instructions }: ToolListing): HostedTool[] {
    const { localId } = this.#planned.capability;
    this.#instructions = instructions;
    return assignToolNames(localId, tools, createReservedNameMatcher(localId, this.#host)).map(([name, tool]) => ({
      name,
      description: tool.description ?? "",
      parameters: tool.inputSchema,
      run: (args, call) => this.#callTool(tool.name, name, args, call),
    }));
  }

  async #callTool(
    serverToolName: string,
    name: string,
    args: Record<string, unknown>,
    call: ToolCall,
  ): Promise<ToolResult> {
    const { signal, progress } = call;
    const { tools, policy } = await this.#ensureRunning(signal);
    const tool = tools.find((candidate) => candidate.name === serverToolName);
    if (!tool) throw this.#createError(`no longer has the tool "${serverToolName}".`);
    const send = (): Promise<ToolResult> =>
      this.#sendCall(tool, args, signal, (update) => progress(formatProgress(update)));
    const result = await policy.aroundCall({ tool, args, send }, name, call);
    await this.refreshTools(signal);
    // The size limit would cut the instructions off a long result, so they wait for a later one.
    const instructions = getResultText(result).length <= maxInstructedResultChars && this.takeInstructions();
    return instructions ? appendResultText(result, instructions) : result;
  }

  async #sendCall(
    tool: ListedTool,
    args: Record<string, unknown>,
    signal: AbortSignal,
    onProgress: (progress: Progress) => void,
  ): Promise<ToolResult> {
    const sendRequest = async () =>
      (await this.#ensureRunning(signal)).connection.callTool(tool, args, signal, onProgress);
    try {
      // A server that answers 404 has not run the call, so it is safe to send it in a new session.
      const response = await sendRequest().catch((error: unknown) =>
        error instanceof SessionExpiredError ? sendRequest() : Promise.reject(error),
      );
      return await convertResult(response, this.log.redactor);
    } catch (cause) {
      const error = this.#createError(`failed to run "${tool.name}": ${messageOf(cause)}`);
      const { ctx, runtime } = this.#host;
      if (cause instanceof LoginRequiredError && ctx && !ctx.hasUI)
        runtime.reporter.notifyOnce(error.message, "warning");
      const { code, data } = cause as { code?: unknown; data?: unknown };
      throw Object.assign(error, typeof code === "number" && { code, data });
    }
  }

  /** Also logs the error. */
  #createError(description: string): Error {
    const { localId } = this.#planned.capability;
    this.log.appendEvent(`The server ${description}`);
    return new Error(`MCP server "${localId}" ${this.log.redactor.redactText(description)}`);
  }
}
