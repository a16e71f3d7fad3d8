import { createHmac, hash, timingSafeEqual } from "node:crypto";
import { generateSecret } from "./ids.ts";
import { getTimestamp } from "./time.ts";

export const loginCodeTtlSeconds = 120;
export const siteCodeTtlSeconds = 60;

/** Cookies are not scoped by port, so the name includes `port` to separate two servers on one machine. */
export const getOwnerCookieName = (port: number): string => `clax_embedded_${port}`;

/** Issues and verifies credentials. Browser credentials derive from a stored secret, so they survive restarts. */
export class AccessControl {
  readonly token = generateSecret();
  readonly #secret: string;
  readonly #loginCodes = new SingleUseCodes(loginCodeTtlSeconds);
  readonly #siteCodes = new SingleUseCodes(siteCodeTtlSeconds);

  constructor(secret: string) {
    this.#secret = secret;
  }

  isToken(value: string | undefined): boolean {
    return matchesSecret(value, this.token);
  }

  issueLogin(next: string): string {
    return this.#loginCodes.issue(next);
  }

  redeemLogin(code: string): { next: string; cookie: string; proof: string } | undefined {
    const next = this.#loginCodes.redeem(code);
    return next === undefined
      ? undefined
      : { next, cookie: this.#deriveSecret("cookie"), proof: this.#deriveSecret("proof") };
  }

  isOwnerCookie(value: string | undefined): boolean {
    return matchesSecret(value, this.#deriveSecret("cookie"));
  }

  /** Every server on localhost receives the cookie, but only the viewer's origin has the proof. */
  isOwnerProof(value: string | undefined): boolean {
    return matchesSecret(value, this.#deriveSecret("proof"));
  }

  issueSiteCode(artifactId: string): string {
    return this.#siteCodes.issue(artifactId);
  }

  /** Returns a key that is valid only for the origin of `artifactId`, or undefined if `code` is invalid. */
  redeemSiteCode(artifactId: string, code: string): string | undefined {
    return this.#siteCodes.redeem(code) === artifactId ? this.#deriveSecret(`site ${artifactId}`) : undefined;
  }

  isSiteKey(artifactId: string, value: string | undefined): boolean {
    return matchesSecret(value, this.#deriveSecret(`site ${artifactId}`));
  }

  #deriveSecret(purpose: string): string {
    return createHmac("sha256", this.#secret).update(purpose).digest("base64url");
  }
}

class SingleUseCodes {
  readonly #codes = new Map<string, { value: string; expires: string }>();
  readonly #ttlSeconds: number;

  constructor(ttlSeconds: number) {
    this.#ttlSeconds = ttlSeconds;
  }

  issue(value: string): string {
    this.#deleteExpired();
    const code = generateSecret();
    this.#codes.set(code, { value, expires: getTimestamp(this.#ttlSeconds) });
    return code;
  }

  redeem(code: string): string | undefined {
    this.#deleteExpired();
    const value = this.#codes.get(code)?.value;
    this.#codes.delete(code);
    return value;
  }

  #deleteExpired(): void {
    for (const [code, { expires }] of this.#codes) if (expires < getTimestamp()) this.#codes.delete(code);
  }
}

function matchesSecret(actual: string | undefined, expected: string): boolean {
  return actual !== undefined && timingSafeEqual(hash("sha256", actual, "buffer"), hash("sha256", expected, "buffer"));
}
