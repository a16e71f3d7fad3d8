import { getEmbeddedPaths } from "../protocol/embedded.ts";
import { type ErrorBody, toClaxError } from "../transport/errors.ts";
import type { Client } from "./client.ts";
import { describeSignInError } from "./targets.ts";

/** Real tokens are longer. Redacting a shorter value would corrupt ordinary text. */
const minSecretLength = 16;

export function describeError({ connection, home }: Client, thrown: unknown): ErrorBody {
  const { body, status } = toClaxError(thrown);
  if (body.code === "remote_sign_in_required") return describeSignInError(body);
  const kind = connection.current?.endpoint.kind;
  if (status || kind === "remote" || !["daemon_unreachable", "timeout"].includes(body.code)) return body;
  return { ...body, log: body.log ?? (kind === "embedded" ? getEmbeddedPaths(home.directory).log : home.log) };
}

/** Redacts the token and the session secret, which an error or a page's content may contain. */
export function redactSecrets({ connection: { current } }: Client, text: string): string {
  return [current?.endpoint.token ?? "", current?.session?.secret ?? ""]
    .filter((secret) => secret.length >= minSecretLength)
    .reduce((redacted, secret) => redacted.replaceAll(secret, "[hidden]"), text);
}
