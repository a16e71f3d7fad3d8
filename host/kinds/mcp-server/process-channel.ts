import { stripVTControlCharacters } from "node:util";
import type { Transport } from "@modelcontextprotocol/client";
import type { McpLaunch } from "../../api/mcp.ts";
import { messageOf, toSentence } from "../../base/problems.ts";
import { type ProcessTree, spawnTree } from "../../process/process-tree.ts";
import type { ServerChannel } from "./channel.ts";
import { countLines, createTokenBucket } from "./rate-limit.ts";
import type { ServerLog } from "./server-log.ts";

const maxMessageMiB = 32;
const maxStderrChars = 2000;
/** More is kept than is shown, so that a variable's value is redacted before the text is truncated. */
const retainedStderrChars = 16_000;
/** How long a server may take to exit after its input closes, before it is signalled. */
const exitTimeoutMs = 2000;

/**
 * The channel to a stdio server. The library's transport starts the process later and does not terminate its children.
 */
export class ProcessChannel implements ServerChannel {
  readonly root: string | undefined;
  readonly #tree: ProcessTree;
  readonly #commandLine: string;
  readonly #exceedsRateLimit = createTokenBucket();
  readonly #log: ServerLog;
  #stderrTail = "";
  /** Why the process ended. Undefined while it runs, and after a normal `close`. */
  #exitReason: string | undefined;
  #isClosing = false;

  static async start(launch: McpLaunch, projectRoot: string, log: ServerLog): Promise<ProcessChannel> {
    const { command, args, cwd, env } = launch;
    const commandLine = [command, ...args].join(" ");
    const tree = await spawnTree(command, args, { cwd, env }).catch((error: unknown) => {
      throw new Error(`${toSentence(messageOf(error))}\nCommand: ${commandLine}`);
    });
    return new ProcessChannel(tree, commandLine, cwd === projectRoot ? undefined : projectRoot, log);
  }

  private constructor(tree: ProcessTree, commandLine: string, root: string | undefined, log: ServerLog) {
    this.#log = log;
    this.#tree = tree;
    this.#commandLine = commandLine;
    this.root = root;
    tree.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.#stderrTail = (this.#stderrTail + text).slice(-retainedStderrChars);
      log.appendOutput(text);
      if (this.#exceedsRateLimit(text.length, 0)) this.#abort("standard error exceeded the output rate limit");
    });
    void tree.ended.then(({ code, signal }) => {
      if (!this.#isClosing)
        this.#exitReason ??= signal
          ? `the process was terminated by ${signal}`
          : `the process exited with code ${code}`;
      log.appendEvent(`Stopped${this.#exitReason ? `: ${this.#exitReason}` : ""}.`);
    });
  }

  async createTransport(): Promise<Transport> {
    const { ReadBuffer, serializeMessage } = await import("./client-library.ts");
    const buffer = new ReadBuffer({ maxBufferSize: maxMessageMiB * 2 ** 20 });
    const handleChunk = (chunk: Buffer): void => {
      if (this.#exceedsRateLimit(chunk.length, countLines(chunk)))
        return void this.#abort("standard output exceeded the output rate limit");
      try {
        buffer.append(chunk);
      } catch {
        return void this.#abort(`a message exceeded ${maxMessageMiB} MiB`);
      }
      for (;;) {
        try {
          const message = buffer.readMessage();
          if (!message) return;
          transport.onmessage?.(message);
        } catch {
          // Skip JSON that is not a JSON-RPC message, such as a log line. The buffer already skips other text.
        }
      }
    };
    const transport: Transport = {
      start: async () => {
        this.#tree.stdout.removeAllListeners("data");
        this.#tree.stdout.on("data", handleChunk);
        void this.#tree.ended.then(() => transport.onclose?.());
      },
      send: async (message) => void this.#tree.stdin.write(serializeMessage(message)),
      // The library closes the transport if `initialize` is rejected, but the process is still needed then.
      close: async () => transport.onclose?.(),
    };
    return transport;
  }

  formatFailure(cause: string): string {
    const output = this.#log.redactor.redactText(stripVTControlCharacters(this.#stderrTail));
    const tail = output.slice(-maxStderrChars).toWellFormed().trim();
    return `${toSentence(this.#exitReason ?? cause)}\nCommand: ${this.#commandLine}${tail && `\nStandard error:\n${tail}`}`;
  }

  async close(): Promise<void> {
    this.#isClosing = true;
    this.#tree.stdin.end();
    await this.#tree.endAfter(this.#exitReason ? 0 : exitTimeoutMs);
  }

  #abort(reason: string): void {
    this.#exitReason ??= reason;
    this.#tree.stdout.destroy();
    this.#tree.stderr.destroy();
    void this.close();
  }
}
