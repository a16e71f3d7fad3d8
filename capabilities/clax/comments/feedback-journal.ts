import { randomUUID } from "node:crypto";
import type { Context } from "@cratis/pi";
import type { FeedbackPage } from "./feedback-batch.ts";

/** An entry with `page` records its arrival. An entry with only `id` records that the model has received it. */
interface JournalEntry {
  id: string;
  page?: FeedbackPage;
  session?: string;
}

const entryType = "clax-feedback";

/**
 * Stores feedback in Pi's session from its arrival until the model receives it. A Clax daemon does not deliver a
 * comment again after its session has ended, so a resumed session restores it from here.
 */
export class FeedbackJournal {
  readonly #context: Pick<Context, "pi" | "piApi">;

  constructor(context: Pick<Context, "pi" | "piApi">) {
    this.#context = context;
  }

  /** Returns this session's undelivered pages by entry ID. A fork ignores its copies of the parent's entries. */
  readUndelivered(): Map<string, FeedbackPage> {
    const { sessionManager } = this.#context.pi;
    const pages = new Map<string, FeedbackPage>();
    for (const entry of sessionManager.getEntries()) {
      if (entry.type !== "custom" || entry.customType !== entryType) continue;
      const { id, page, session } = entry.data as JournalEntry;
      if (page && session === sessionManager.getSessionId()) pages.set(id, page);
      else pages.delete(id);
    }
    return pages;
  }

  /** Returns the entry ID. */
  recordArrival(page: FeedbackPage): string {
    const id = randomUUID();
    this.#context.piApi.appendEntry(entryType, { id, page, session: this.#context.pi.sessionManager.getSessionId() });
    return id;
  }

  recordDelivery(id: string): void {
    this.#context.piApi.appendEntry(entryType, { id });
  }
}
