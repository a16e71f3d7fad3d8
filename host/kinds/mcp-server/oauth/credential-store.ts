import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { AuthorizationServerMetadata, OAuthClientInformationMixed } from "@modelcontextprotocol/client";
import { writeAtomically } from "../../../base/atomic-write.ts";
import { hashSha256 } from "../../../base/hash.ts";
import { ignoreErrors } from "../../../base/problems.ts";
import { resolveUserPath } from "../../../config/locations.ts";
import type { Endpoint } from "../endpoint.ts";

const formatVersion = 1;
const lockPollIntervalMs = 50;
/** Longer than the timeout of the token request that runs under the lock. */
const staleLockAgeMs = 20_000;

/** The result of a login. A refresh uses only this, so its token goes to no other authorization server. */
export interface Grant {
  accessToken: string;
  refreshToken?: string;
  /** Milliseconds since the epoch. */
  expiresAt?: number;
  scope?: string;
  resource?: string;
  issuer: string;
  metadata?: AuthorizationServerMetadata;
  /** Contains a secret only after dynamic registration. A configured secret is not stored. */
  client: OAuthClientInformationMixed;
}

export interface Credentials {
  grant?: Grant;
  /** The scopes that the server has required in a 401 or 403 response. The next login requests them. */
  requiredScope?: string;
  resourceMetadataUrl?: string;
}

/** The OAuth state of one server URL, in a file that only the user can read. */
export class CredentialStore {
  readonly #urlHash: string;
  readonly #file: string;

  constructor({ url, agentDir }: Pick<Endpoint, "url" | "agentDir">) {
    this.#urlHash = hashSha256(url.href);
    this.#file = resolveUserPath({ agentDir }, "mcp-auth", `${this.#urlHash}.json`);
  }

  /** Throws for a file in another format, which is therefore never overwritten. */
  readCredentials(): Credentials {
    if (!existsSync(this.#file)) return {};
    // A syntax error would quote the file's tokens.
    const { version, urlHash, ...credentials } = ignoreErrors(() => JSON.parse(readFileSync(this.#file, "utf8"))) ?? {};
    if (version === formatVersion && urlHash === this.#urlHash) return credentials;
    throw new Error(
      version > formatVersion
        ? `${this.#file} has format version ${version}, and this release reads version ${formatVersion}. Update @cratis/pi.`
        : `${this.#file} is not a credential file for this server's URL. Run "mcp logout" and log in again.`,
    );
  }

  /** Merges the result of `update` into the file. Other processes wait, because a refresh token may be single-use. */
  async updateCredentials(update: (current: Credentials) => Credentials | Promise<Credentials>): Promise<void> {
    using _lock = await this.#acquireLock();
    const current = this.readCredentials();
    const content = { version: formatVersion, urlHash: this.#urlHash, ...current, ...(await update(current)) };
    writeAtomically(this.#file, `${JSON.stringify(content, null, 2)}\n`, 0o600);
  }

  /** Returns whether there was a file. */
  async deleteCredentials(): Promise<boolean> {
    if (!existsSync(this.#file)) return false;
    using _lock = await this.#acquireLock();
    rmSync(this.#file, { force: true });
    return true;
  }

  async #acquireLock(): Promise<Disposable> {
    const lockFile = `${this.#file}.lock`;
    const removeLock = (): void => rmSync(lockFile, { force: true });
    mkdirSync(dirname(lockFile), { recursive: true, mode: 0o700 });
    for (; ; await sleep(lockPollIntervalMs)) {
      try {
        writeFileSync(lockFile, "", { flag: "wx", mode: 0o600 });
        return { [Symbol.dispose]: removeLock };
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
      }
      const createdAt = statSync(lockFile, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      if (Math.abs(Date.now() - createdAt) > staleLockAgeMs) removeLock();
    }
  }
}
