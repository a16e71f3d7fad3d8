import type { Stores } from "../stores.ts";
import type { Session } from "./sessions.ts";
import type { Watch } from "./watches.ts";

type Dependencies = Pick<Stores, "database" | "watches" | "deliveries">;

/** Creates watches. A new watcher receives the deliveries that have no recipient. */
export class WatchService {
  readonly #stores: Dependencies;

  constructor(stores: Dependencies) {
    this.#stores = stores;
  }

  set(session: Session, artifactId: string, repliesArmed: boolean): Watch {
    const { database, deliveries, watches } = this.#stores;
    return database.transaction(() => {
      deliveries.assignUnassigned(session, artifactId);
      return watches.save(session.id, artifactId, repliesArmed);
    });
  }

  /** Creates an armed watch, or preserves `replies_armed` of an existing one. */
  ensure(session: Session, artifactId: string): void {
    this.set(session, artifactId, this.#stores.watches.find(session.id, artifactId)?.replies_armed ?? true);
  }
}
