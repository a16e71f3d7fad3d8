import { hash } from "node:crypto";
import { lstatSync, lutimesSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { ignoreErrors } from "@cratis/pi";
import type { ClaxHome } from "../discovery/home.ts";
import type { ClaxSession } from "../transport/request.ts";
import { writePrivateFile } from "./private-file.ts";

/**
 * Stores a remote session's secret, so that a Pi session resumed after a crash can resume its Clax session.
 * Errors are ignored: without the file, it registers a new Clax session.
 */
export class CredentialFile {
  readonly #file: string;
  readonly #piSessionId: string;

  constructor(home: ClaxHome, piSessionId: string) {
    this.#piSessionId = piSessionId;
    const name = /^[\w.-]{1,128}$/.test(piSessionId)
      ? `s-${piSessionId}`
      : `h-${hash("sha256", piSessionId).slice(0, 32)}`;
    this.#file = join(home.sessions, `pi-${name}.json`);
  }

  read(): ClaxSession | undefined {
    const { session: id, secret } =
      ignoreErrors(() => lstatSync(this.#file).isFile() && JSON.parse(readFileSync(this.#file, "utf8"))) || {};
    return [id, secret].every((value) => typeof value === "string" && /^[\w-]+$/.test(value))
      ? { id, secret }
      : undefined;
  }

  save(session: ClaxSession): ClaxSession {
    const content = { session: session.id, secret: session.secret, harness_session_id: this.#piSessionId };
    if (session.secret) ignoreErrors(() => writePrivateFile(this.#file, `${JSON.stringify(content)}\n`));
    return session;
  }

  /** Other clients remove files that have not changed for a week. */
  touch(): void {
    ignoreErrors(() => lutimesSync(this.#file, new Date(), new Date()));
  }

  remove({ id }: ClaxSession): void {
    if (this.read()?.id === id) ignoreErrors(() => rmSync(this.#file));
  }
}
