import type { Context } from "@cratis/pi";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";

type WatcherContext = Pick<Context, "pi" | "piApi">;

export interface Expectation {
  /** Whether the text of a user message or tool result contains the expected content. */
  matches(text: string): boolean;
  onStored(): void;
}

/** Returns the text of an entry that is input to the model: a user message, a custom message or a tool result. */
function getInputText(entry: SessionEntry): string | undefined {
  const message = entry.type === "message" ? entry.message : undefined;
  const isInput = message?.role === "user" || message?.role === "toolResult";
  const content = entry.type === "custom_message" ? entry.content : isInput ? message.content : undefined;
  return Array.isArray(content) ? content.map((part) => ("text" in part ? part.text : "")).join("\n") : content;
}

/**
 * Reports when content that was given to Pi has been stored in the session's history. Its owner calls `checkHistory` at
 * the end of a run and of the session.
 */
export class HistoryWatcher {
  /** Maps each expectation to the index of the first session entry that can fulfil it. */
  readonly #startIndexes = new Map<Expectation, number>();
  readonly #sessionManager: WatcherContext["pi"]["sessionManager"];

  constructor({ pi, piApi }: WatcherContext) {
    this.#sessionManager = pi.sessionManager;
    // Pi stores a message after all `message_end` handlers. If one of them is slow, a later event repeats the check.
    piApi.on("message_end", () => void setImmediate(() => this.checkHistory()));
    piApi.on("message_start", () => this.checkHistory());
  }

  expectContent(expectation: Expectation): void {
    this.#startIndexes.set(expectation, this.#sessionManager.getEntries().length);
  }

  checkHistory(): void {
    if (this.#startIndexes.size === 0) return;
    const entries = this.#sessionManager.getEntries();
    for (const [expectation, startIndex] of this.#startIndexes) {
      const isStored = entries.slice(startIndex).some((entry) => {
        const text = getInputText(entry);
        return text !== undefined && expectation.matches(text);
      });
      this.#startIndexes.set(expectation, entries.length);
      if (!isStored) continue;
      this.#startIndexes.delete(expectation);
      expectation.onStored();
    }
  }
}
