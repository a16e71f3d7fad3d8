const credentialPattern =
  /(secret|token|passw(or)?d|passphrase|credentials?)(?![a-z])|(?<![a-z])(pass|pat)(?![a-z])|_pwd|(api|access|account|private|signing|encryption|master|license)_?key(?![a-z])/;
const possibleCredentialPattern = /(?<![a-z])(keys?|auth|authorization|salt|dsn)(?![a-z])/;
/** These name a credential's location or properties, as in `SSH_AUTH_SOCK` and `TOKEN_URL`, or a public value. */
const metadataPattern =
  /_(sock|file|path|dir|url|uri|endpoint|host|id|name|user|username|type|mode|method|provider|header|issuer|audience|scopes?|ttl|lifetime|expiry|length|enabled|arn|algorithm)$|(?<![a-z])(public|publishable)(?![a-z])|^git_config_key|^clax_queue$/;

const toSnakeCase = (name: string): string =>
  name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replace(/[.-]/g, "_")
    .toLowerCase();

/** Classifies a variable by its name. A "possible" name, such as `CACHE_KEY`, often has an ordinary value. */
export function classifyName(name: string): "credential" | "possible" | "metadata" | "other" {
  const words = toSnakeCase(name);
  if (metadataPattern.test(words)) return "metadata";
  if (credentialPattern.test(words)) return "credential";
  return possibleCredentialPattern.test(words) ? "possible" : "other";
}

export const isSecretName = (name: string): boolean => ["credential", "possible"].includes(classifyName(name));
