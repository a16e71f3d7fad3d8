import type { Viewer } from "../../capabilities/clax/protocol/wire.ts";
import { generatePublicId, generateSecret } from "./ids.ts";
import type { Database } from "./storage/database.ts";
import { Table } from "./storage/table.ts";
import { getTimestamp } from "./time.ts";

/** Stores the server's only user. */
export class OwnerStore {
  readonly secret: string;
  readonly #table: Table<Viewer & { secret: string }>;
  #viewer: Viewer;

  constructor(database: Database) {
    this.#table = new Table(database, "owner");
    const display_name = process.env.USER || process.env.USERNAME || "Viewer";
    const { secret, ...viewer } =
      this.#table.find("TRUE") ??
      this.#table.save({
        public_id: generatePublicId("u"),
        display_name,
        created_at: getTimestamp(),
        secret: generateSecret(),
      });
    this.secret = secret;
    this.#viewer = viewer;
  }

  get viewer(): Viewer {
    return this.#viewer;
  }

  rename(display_name: string): void {
    this.#table.save({ ...this.#viewer, display_name, secret: this.secret });
    this.#viewer = { ...this.#viewer, display_name };
  }
}
