import type { SecretRange } from "./redact.ts";
import { findSecrets, isOrdinaryValue, type Variable } from "./secret-values.ts";

/** A value that starts with `{`, `%` or `#{` is a placeholder. */
const connectionPasswordPattern = /; ?(?:password|pwd|accountkey|sharedaccesskey)=(?![{%]|#\{)([^\s;"'`\\]+)/gi;
const connectionTargetPattern = /\b(server|host|data source|endpoint|accountname)=[^\n]*$/i;
const maxConnectionStringLength = 300;

/** Finds the passwords of `key=value;` connection strings, such as those in `appsettings.json`. */
export function findConnectionPasswords(text: string): SecretRange[] {
  const ranges: SecretRange[] = [];
  for (const { 0: parameter, 1: password = "", index } of text.matchAll(connectionPasswordPattern)) {
    const precedingText = text.slice(Math.max(index - maxConnectionStringLength, 0), index);
    if (isOrdinaryValue(password) || !connectionTargetPattern.test(precedingText)) continue;
    const end = index + parameter.length;
    ranges.push({ start: end - password.length, end, name: "connection-string" });
  }
  return ranges;
}

/** `"NAME=value",` from `docker inspect`, or `NAME:  value` from `kubectl describe`, whose `<…>` is a reference. */
const containerVariablePattern = /^(?:\d+[:-])?[ \t]+(?:"([\w.-]+)=(.*)",?|([\w.-]+): +([^<\s].*))$/gm;

/** Returns the secrets of a container's environment in the output of `command`. No local file has these values. */
export function findContainerSecrets(command: string | undefined, output: string): Variable[] {
  if (!command || !/\b(docker|podman|kubectl|oc)\b/.test(command) || !/\b(inspect|describe)\b/.test(command)) return [];
  const variables = output
    .matchAll(containerVariablePattern)
    .map((match): Variable => [match[1] ?? match[3] ?? "", match[2] ?? match[4] ?? ""]);
  return findSecrets(variables.toArray());
}
