import type { Context } from "@cratis/pi";

/** A local artifact, an artifact on a connected instance, a live page or a report queue. */
export type WatchTarget =
  | { kind: "artifact"; id: string }
  | { kind: "remote"; id: string; remote: string; url: string }
  | { kind: "live"; url: string }
  | { kind: "queue"; id: string };

export interface Watch {
  of: WatchTarget;
  /** Whether a comment may start a turn. */
  isArmed: boolean;
}

interface WatchEntry extends Watch {
  isOn: boolean;
  /** The ID of the Pi session that wrote the entry. A fork has copies of its parent's entries. */
  session: string;
}

const entryType = "clax-watch";

const getWatchKey = (of: WatchTarget): string => `${of.kind} ${"id" in of ? of.id : of.url}`;

/** This Pi session's watches, stored in its history because Clax discards them when the Clax session ends. */
export class WatchHistory {
  readonly #watches = new Map<string, Watch>();
  readonly #context: Pick<Context, "pi" | "piApi">;

  constructor(context: Pick<Context, "pi" | "piApi">) {
    this.#context = context;
    const { sessionManager, hasUI } = context.pi;
    for (const entry of sessionManager.getEntries()) {
      if (entry.type !== "custom" || entry.customType !== entryType) continue;
      const change = entry.data as WatchEntry;
      // A fork without a UI is a subagent, which must not receive its parent's comments.
      if (hasUI || change.session === sessionManager.getSessionId()) this.#applyEntry(change);
    }
  }

  get all(): Watch[] {
    return [...this.#watches.values()];
  }

  /** Records the armed watch that Clax creates for the publisher of `id`, unless a watch exists. */
  recordPublication(id: string): void {
    const of = { kind: "artifact", id } as const;
    if (!this.#watches.has(getWatchKey(of))) this.recordWatch({ of, isArmed: true }, true);
  }

  recordWatch(watch: Watch, isOn: boolean): void {
    const change = { ...watch, isOn, session: this.#context.pi.sessionManager.getSessionId() };
    this.#applyEntry(change);
    this.#context.piApi.appendEntry(entryType, change);
  }

  #applyEntry({ of, isArmed, isOn }: WatchEntry): void {
    if (isOn) this.#watches.set(getWatchKey(of), { of, isArmed });
    else this.#watches.delete(getWatchKey(of));
  }
}
