import { ulid } from "ulid";
import type { Queue } from "../../../capabilities/clax/protocol/wire.ts";
import type { EventBus } from "../events.ts";
import { throwHttpError } from "../http/errors.ts";
import type { Session } from "../sessions/sessions.ts";
import type { Database } from "../storage/database.ts";
import { Table } from "../storage/table.ts";
import { getTimestamp } from "../time.ts";

export type QueueFields = Partial<Pick<Queue, "name" | "origins" | "reporters_see" | "public_notice">>;

export class QueueStore {
  readonly #table: Table<Queue>;
  readonly #watches: Table<{ queue_id: string; session_id: string }>;
  readonly #events: EventBus;

  constructor(database: Database, events: EventBus) {
    this.#events = events;
    this.#table = new Table(database, "queues");
    this.#watches = new Table(database, "queue_watches");
  }

  list(): Queue[] {
    return this.#table.findAll();
  }

  get(id: string): Queue {
    return this.#table.find("id = ?", id) ?? throwHttpError(404, "not_a_member", `There is no queue ${id}.`);
  }

  create(fields: QueueFields & { name: string }): Queue {
    return this.save({
      id: ulid(),
      origins: [],
      reporters_see: "own",
      public_notice: null,
      ...fields,
      created_at: getTimestamp(),
      role: "admin",
    });
  }

  save(queue: Queue): Queue {
    this.#events.publish({ type: "queue", queue_id: queue.id });
    return this.#table.save(queue);
  }

  delete({ id }: Queue): void {
    this.#table.remove("id = ?", id);
    this.#events.publish({ type: "queue", queue_id: id });
  }

  listWatcherIds(queueId: string): string[] {
    return this.#watches.findAll("queue_id = ? ORDER BY seq", queueId).map(({ session_id }) => session_id);
  }

  watch(queue: Queue, session: Session): void {
    this.#watches.save({ queue_id: queue.id, session_id: session.id });
  }

  unwatch(queueId: string, session: Session): void {
    this.#watches.remove("queue_id = ? AND session_id = ?", queueId, session.id);
  }

  unwatchAll(session: Session): void {
    this.#watches.remove("session_id = ?", session.id);
  }
}
