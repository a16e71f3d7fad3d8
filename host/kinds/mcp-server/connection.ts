import { pathToFileURL } from "node:url";
import {
  type CallToolResult,
  Client,
  type ClientOptions,
  type Progress,
  ProtocolError,
  type RequestOptions,
  SdkHttpError,
  type ServerCapabilities,
  type StandardSchemaV1,
  type Tool,
  UrlElicitationRequiredError,
} from "@modelcontextprotocol/client";
import { version } from "../../../package.json" with { type: "json" };
import type { McpServerInfo } from "../../api/mcp.ts";
import { maxDelayMs } from "../../base/timeout.ts";
import { formatErrorCause, LoginRequiredError, type ServerChannel, SessionExpiredError } from "./channel.ts";
import type { Elicit } from "./elicitation.ts";
import { callFeatureTool, type ListedTool } from "./feature-tools.ts";
import type { ServerLog } from "./server-log.ts";

const maxPages = 64;
const pingTimeoutMs = 2000;

const statelessVersion = "2026-07-28";

/** The library rejects the whole list if one tool is invalid, so `parseToolList` validates each tool instead. */
const passthroughSchema: StandardSchemaV1<unknown, { tools?: unknown; nextCursor?: string | null }> = {
  "~standard": { version: 1, vendor: "cratis", validate: (value) => ({ value: value as object }) },
};

interface ConnectionOptions {
  timeoutMs: number;
  /** Whether the server cannot answer a ping during a call. */
  singleThreaded?: boolean;
  /** Without it, the client does not declare the elicitation capability. */
  elicit?: Elicit;
  log?: ServerLog;
}

interface ServerListing extends Omit<McpServerInfo, "tools"> {
  tools: unknown[];
  capabilities: ServerCapabilities;
  instructions: string | undefined;
}

const isRejection = (error: unknown): boolean =>
  error instanceof ProtocolError || (error instanceof SdkHttpError && [400, 404, 405].includes(error.data.status));

/** An MCP client connection to one server instance. It cannot be reopened. */
export class Connection {
  /** Whether the server's tools may have changed since the last `listTools`. */
  isToolListStale = true;
  readonly #channel: ServerChannel;
  readonly #options: ConnectionOptions;
  readonly #closeController = new AbortController();
  readonly #callTimers = new Set<NodeJS.Timeout>();
  #client: Client;
  #isOpen = true;
  #openDialogCount = 0;
  #pendingPing: Promise<void> | undefined;

  constructor(channel: ServerChannel, options: ConnectionOptions) {
    this.#channel = channel;
    this.#options = options;
    this.#client = this.#createClient();
  }

  get isOpen(): boolean {
    return this.#isOpen;
  }

  /** Sends `initialize` first, which costs most servers no extra request, and then tries the stateless revision. */
  async open(signal: AbortSignal, timeout: number): Promise<void> {
    const connectClient = async (): Promise<void> =>
      this.#client.connect(await this.#channel.createTransport(), { signal, timeout });
    await connectClient().catch((error: unknown) => {
      if (!isRejection(error)) throw error;
      this.#client = this.#createClient({ mode: { pin: statelessVersion } });
      return connectClient().catch(() => Promise.reject(error));
    });
    const { tools, resources, prompts } = this.#client.getServerCapabilities() ?? {};
    if (!tools && !resources && !prompts) throw new Error("the server declares no tools, resources or prompts");
    this.#client.onclose = () => this.#markClosed();
    if (this.#channel.canCloseSilently) this.#client.onerror = () => void this.#closeIfDead();
    if (this.#isStateless && tools?.listChanged) this.#client.listen({ toolsListChanged: true }).catch(() => undefined);
  }

  async listTools(signal: AbortSignal): Promise<ServerListing> {
    this.isToolListStale = false;
    const capabilities = this.#client.getServerCapabilities() ?? {};
    const { name = "", version = "" } = this.#client.getServerVersion() ?? {};
    const tools = capabilities.tools ? await this.#requestToolPages(signal) : [];
    return { name, version, tools, capabilities, instructions: this.#client.getInstructions() };
  }

  /** The connection stays open after a cancellation, and after a failure if the server still responds to a ping. */
  async callTool(
    tool: ListedTool,
    args: Record<string, unknown>,
    signal: AbortSignal,
    onProgress: (progress: Progress) => void,
  ): Promise<CallToolResult> {
    const { timeoutMs } = this.#options;
    const timeoutController = new AbortController();
    // The library's timer would keep running while the user answers a dialog.
    const timer = setTimeout(() => this.#openDialogCount > 0 || timeoutController.abort(), timeoutMs);
    const options: RequestOptions = {
      signal: AbortSignal.any([signal, timeoutController.signal]),
      timeout: maxDelayMs,
      onprogress(progress) {
        timer.refresh();
        onProgress(progress);
      },
    };
    this.#callTimers.add(timer);
    try {
      if (tool.feature) return await callFeatureTool(this.#client, tool.feature, args, options);
      const toolDefinition = tool as Tool;
      return await this.#client.callTool({ name: tool.name, arguments: args }, { ...options, toolDefinition });
    } catch (error) {
      if (signal.aborted) throw new Error("the call was cancelled.");
      const isTimeout = timeoutController.signal.aborted;
      throw await this.#handleCallFailure(isTimeout ? new Error(`the call timed out after ${timeoutMs} ms`) : error);
    } finally {
      clearTimeout(timer);
      this.#callTimers.delete(timer);
    }
  }

  formatFailure(error: unknown): string {
    return this.#channel.formatFailure(formatErrorCause(error, this.#options.log?.redactor));
  }

  close(): Promise<void> {
    this.#markClosed();
    return this.#channel.close();
  }

  get #isStateless(): boolean {
    return this.#client.getProtocolEra() === "modern";
  }

  #markClosed(): void {
    this.#isOpen = false;
    this.#closeController.abort();
  }

  #createClient(versionNegotiation?: ClientOptions["versionNegotiation"]): Client {
    const { root } = this.#channel;
    const { elicit, log } = this.#options;
    const capabilities = { ...(root && { roots: {} }), ...(elicit && { elicitation: { form: {}, url: {} } }) };
    const client = new Client({ name: "cratis.pi", version }, { capabilities, versionNegotiation, logger: {} });
    if (root) client.setRequestHandler("roots/list", () => ({ roots: [{ uri: pathToFileURL(root).href }] }));
    if (elicit) {
      client.setRequestHandler("elicitation/create", ({ params }, { mcpReq }) => {
        this.#openDialogCount++;
        return elicit(params, AbortSignal.any([mcpReq.signal, this.#closeController.signal])).finally(() => {
          this.#openDialogCount--;
          for (const timer of this.#callTimers) timer.refresh();
        });
      });
    }
    client.setNotificationHandler("notifications/tools/list_changed", () => {
      this.isToolListStale = true;
    });
    client.setNotificationHandler("notifications/message", ({ params: { level, data } }) =>
      log?.appendEvent(`${level}: ${typeof data === "string" ? data : JSON.stringify(data)}`),
    );
    return client;
  }

  async #requestToolPages(signal: AbortSignal): Promise<unknown[]> {
    const pages: unknown[] = [];
    let cursor: string | null | undefined;
    do {
      if (pages.length === maxPages) throw new Error(`the tools/list result has more than ${maxPages} pages`);
      const request = { method: "tools/list", params: cursor ? { cursor } : {} };
      const page = await this.#client.request(request, passthroughSchema, { signal });
      if (!Array.isArray(page.tools)) throw new Error('"tools" in the tools/list result is not an array');
      pages.push(page.tools);
      cursor = page.nextCursor;
    } while (cursor);
    return pages.flat();
  }

  /** Closes the connection if the server has stopped, and returns the error for the caller. */
  async #handleCallFailure(error: unknown): Promise<Error> {
    if (error instanceof ProtocolError) {
      const urls = error instanceof UrlElicitationRequiredError ? error.elicitations.map(({ url }) => url) : [];
      const lines = [
        formatErrorCause(error, this.#options.log?.redactor),
        ...urls.map((url) => `The user must open ${url}`),
      ];
      return Object.assign(new Error(lines.join("\n")), { code: error.code, data: error.data });
    }
    if (error instanceof SessionExpiredError) this.#closeExpiredSession();
    if (error instanceof SessionExpiredError || error instanceof LoginRequiredError) return error;
    await this.#closeIfDead();
    return new Error(this.formatFailure(error));
  }

  /** The delay lets concurrent calls receive their own 404 response, which shows that they can be sent again. */
  #closeExpiredSession(): void {
    if (this.#isOpen) setTimeout(() => void this.close(), pingTimeoutMs).unref();
    this.#isOpen = false;
  }

  /** An error response to the ping also shows that the server is running. */
  #closeIfDead(): Promise<void> | undefined {
    if (!this.#isOpen || this.#options.singleThreaded) return undefined;
    const options = { timeout: pingTimeoutMs };
    // The stateless revision has no `ping`.
    this.#pendingPing ??= (this.#isStateless ? this.#client.discover(options) : this.#client.ping(options))
      .catch((error: unknown) => {
        if (error instanceof SessionExpiredError) return this.#closeExpiredSession();
        return error instanceof ProtocolError || error instanceof LoginRequiredError ? undefined : this.close();
      })
      .then(() => {
        this.#pendingPing = undefined;
      });
    return this.#pendingPing;
  }
}
