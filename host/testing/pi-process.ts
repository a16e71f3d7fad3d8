import type { ChildProcess } from "node:child_process";
import { EventEmitter, once } from "node:events";
import type { ModelRequest, ScriptedModel } from "./model.ts";

/** A line of Pi's JSON or RPC output. */
// biome-ignore lint/suspicious/noExplicitAny: the shape differs by event and by Pi version, and tests read arbitrary members
export type PiEvent = { type: string } & Record<string, any>;

/** A tool result as the model received it. */
export interface ToolOutcome {
  tool: string;
  text: string;
  isError: boolean;
  images: number;
  details: unknown;
}

/** A running or exited Pi process. In RPC mode it accepts commands. */
export class PiProcess {
  readonly child: ChildProcess;
  readonly requests: ModelRequest[];
  readonly events: PiEvent[] = [];
  /** Resolves with the exit code, or null after a signal. */
  readonly exited: Promise<number | null>;
  stderr = "";
  /** Answers a dialog: with a boolean for `confirm`, a choice for `select`, nothing to cancel. */
  onDialog: (dialog: PiEvent) => boolean | string | undefined = () => undefined;
  readonly #changes = new EventEmitter().setMaxListeners(0);
  #hasEnded = false;
  #commandCount = 0;

  constructor(child: ChildProcess, model: ScriptedModel) {
    this.child = child;
    this.requests = model.requests;
    let partialLine = "";
    child.stdout?.setEncoding("utf8").on("data", (chunk: string) => {
      // Only LF ends a line here; readline would also split at U+2028 inside a string.
      const lines = (partialLine + chunk).split("\n");
      partialLine = lines.pop() ?? "";
      for (const line of lines) if (line.startsWith("{")) this.#receive(JSON.parse(line));
    });
    child.stderr?.setEncoding("utf8").on("data", (chunk: string) => {
      this.stderr += chunk;
    });
    child.stdin?.on("error", () => undefined);
    this.exited = once(child, "close")
      .then(([code]) => code as number | null)
      .finally(() => {
        this.#hasEnded = true;
        this.#changes.emit("change");
        model.close();
      });
  }

  /** The tool results, in call order. */
  get results(): ToolOutcome[] {
    return this.events
      .filter(({ type, message }) => type === "message_end" && message.role === "toolResult")
      .map(({ message: { toolName, content, isError, details } }) => ({
        tool: toolName,
        text: (content as PiEvent[]).flatMap((part) => part.text ?? []).join("\n"),
        images: (content as PiEvent[]).filter(({ type }) => type === "image").length,
        isError,
        details,
      }));
  }

  /** The notifications shown through Pi's UI, in RPC mode. */
  get notices(): string[] {
    return this.events.filter(({ method }) => method === "notify").map(({ message }) => message);
  }

  /**
   * Resolves with the first past or future event at index `from` or later that `matches`. Rejects if Pi exits first.
   */
  async waitFor(matches: (event: PiEvent) => unknown, from = 0): Promise<PiEvent> {
    for (;;) {
      const event = this.events.slice(from).find(matches);
      if (event) return event;
      if (this.#hasEnded) throw new Error(`Pi exited before an event matched ${matches}.\n${this.stderr}`);
      await once(this.#changes, "change");
    }
  }

  /** Sends an RPC command, and returns the `data` of its response. */
  async send(command: PiEvent): Promise<PiEvent> {
    const id = `command-${++this.#commandCount}`;
    const from = this.events.length;
    this.#write({ ...command, id });
    const response = await this.waitFor((event) => event.type === "response" && event.id === id, from);
    if (!response.success) throw new Error(`The RPC command "${command.type}" failed: ${response.error}`);
    return response.data;
  }

  /** Sends a prompt, and waits until the agent is idle. */
  async prompt(message = "Go on."): Promise<void> {
    const from = this.events.length;
    await this.send({ type: "prompt", message });
    await this.waitFor(({ type }) => type === "agent_end", from);
    while ((await this.send({ type: "get_state" })).isStreaming);
  }

  /** Runs an extension's slash command, and returns its notifications. */
  async command(line: string): Promise<string> {
    const noticeCount = this.notices.length;
    await this.send({ type: "prompt", message: line });
    return this.notices.slice(noticeCount).join("\n");
  }

  /** Closes Pi's standard input, and waits for it to exit. */
  close(): Promise<number | null> {
    this.child.stdin?.end();
    return this.exited;
  }

  #receive(event: PiEvent): void {
    this.events.push(event);
    if (event.type === "extension_ui_request" && ["confirm", "select", "input", "editor"].includes(event.method)) {
      const answer = this.onDialog(event);
      const body =
        answer === undefined ? { cancelled: true } : { [typeof answer === "string" ? "value" : "confirmed"]: answer };
      this.#write({ type: "extension_ui_response", id: event.id, ...body });
    }
    this.#changes.emit("change");
  }

  #write(message: object): void {
    this.child.stdin?.write(`${JSON.stringify(message)}\n`);
  }
}
