import { maxBodyBytes } from "../protocol/limits.ts";
import { createBodyLimit } from "../transport/size-limits.ts";
import type { Connection } from "./connection.ts";

/** A draft expires after 120 s. */
const resendAfterMs = 90_000;

/** Keeps drafts on a Clax daemon, where only a new revision renews one. The embedded server needs no revision. */
export class DraftRenewer {
  readonly #draftsByRoute = new Map<string, { body: object; sentAt: number }>();

  /** `body` must have `if_version`, so that the server rejects it after the next publish. */
  recordDraft(route: string, body: object): void {
    this.#draftsByRoute.set(route, { body, sentAt: Date.now() });
  }

  removeDraft(route: string): void {
    this.#draftsByRoute.delete(route);
  }

  renewDrafts(connection: Connection): void {
    if (connection.current?.endpoint.kind === "embedded") return;
    for (const [route, { body, sentAt }] of this.#draftsByRoute) {
      const ageMs = Date.now() - sentAt;
      if (ageMs < resendAfterMs) continue;
      this.removeDraft(route);
      // The draft expired between two turns.
      if (ageMs > 120_000) continue;
      this.recordDraft(route, body);
      connection
        .request("PUT", route, { body, start: "none", limit: createBodyLimit(maxBodyBytes.draft) })
        .catch(() => this.#draftsByRoute.get(route)?.body === body && this.removeDraft(route));
    }
  }
}
