import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { getMessages, getMessagesInContext, type Message } from "./adapter.ts";

type SessionManager = ExtensionContext["sessionManager"];

/**
 * Tracks which keys are in the model's context, across resuming, compaction and branching. It derives them from the
 * session's messages, and reads each message once.
 */
export class ContextMemory {
  readonly #getKeys: (message: Message) => Iterable<string>;
  #keysInContext = new Set<string>();
  /** Keys delivered in tool results that Pi has not stored yet. */
  readonly #pendingKeys = new Set<string>();
  #lastLeafId: string | null | undefined;

  /** `getKeys` returns the keys that a message adds to the context. */
  constructor(getKeys: (message: Message) => Iterable<string>) {
    this.#getKeys = getKeys;
  }

  /** Returns the `keys` that are not in the context and marks them pending, so parallel calls deliver each once. */
  takeMissing(session: SessionManager, keys: string[]): string[] {
    if (keys.length === 0) return [];
    this.#readNewMessages(session);
    const missing = [...new Set(keys)].filter((key) => !this.#keysInContext.has(key) && !this.#pendingKeys.has(key));
    for (const key of missing) this.#pendingKeys.add(key);
    return missing;
  }

  #readNewMessages(session: SessionManager): void {
    const appended = this.#getAppendedEntries(session);
    const messages = appended ? getMessages(appended) : getMessagesInContext(session);
    if (!appended) this.#keysInContext = new Set();
    // Pi stores tool results before the next assistant message, so a key still missing by then was not delivered.
    if (!appended || messages.some(({ role }) => role === "assistant")) this.#pendingKeys.clear();
    for (const message of messages) for (const key of this.#getKeys(message)) this.#keysInContext.add(key);
    this.#lastLeafId = session.getLeafId();
  }

  /** Returns the entries appended since the last read, or `undefined` if the context changed in any other way. */
  #getAppendedEntries(session: SessionManager): SessionEntry[] | undefined {
    if (this.#lastLeafId === undefined) return undefined;
    const entries: SessionEntry[] = [];
    for (let id = session.getLeafId(); id !== this.#lastLeafId;) {
      const entry = id === null ? undefined : session.getEntry(id);
      if (!entry || entry.type === "compaction" || entry.type === "context_edit") return undefined;
      entries.push(entry);
      id = entry.parentId;
    }
    return entries.reverse();
  }
}

/** Returns the text parts that hooks appended to a tool result. Skips the first part: the tool's untrusted output. */
export const addedTexts = (message: Message): string[] =>
  message.role === "toolResult"
    ? message.content.slice(1).flatMap((part) => (part.type === "text" ? part.text : []))
    : [];
