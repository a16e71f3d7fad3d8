import { parseEnv } from "node:util";
import { wordList } from "@cratis/pi";
import { classifyName } from "../secrets-guard/secret-names.ts";

export type Variable = [name: string, value: string];

const minSecretLength = 6;
/** Defaults that also occur in source code and logs, where replacing them would corrupt ordinary text. */
const ordinaryValues = new Set(
  wordList(`development production staging testing localhost postgres postgresql mongodb mariadb rabbitmq keycloak
    chronicle minioadmin password secret changeme change-me change_me changeit example default disabled enabled required
    optional bearer undefined placeholder unused ollama`),
);
/** A reference to another variable, a placeholder, a path, a URL or a repeated character. */
const nonSecretPattern =
  /^(\$[{(]|\$[A-Z_]+$|<.*>$|your[-_ ]|[.~]+\/|(\/[a-z._-][\w.-]{0,19}){2,}$|[a-z]:\\|\w+:\/\/|(.)\3*$)/i;

const urlPasswordPattern = /:\/\/[^\s:/@]{0,256}:([^\s/]{1,256})@/g;
const parameterPattern = /(?:password|pwd|secret|token|(?:account|access|api_?)key|\bsig)=([^\s;&"']+)/gi;
const assignmentPattern = /^[ \t#]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*(?:"(.*)"|'(.*)'|(\S+))/gm;

const hasLettersAndDigits = (text: string): boolean => /\d/.test(text) && /[a-z]/i.test(text);

/** Unlike a model name or a UUID, a generated key has a long run of letters and digits. */
const isGeneratedKey = (text: string): boolean => text.match(/[a-z\d]{20,}/gi)?.some(hasLettersAndDigits) ?? false;

export const isCommonDefault = (value: string): boolean => ordinaryValues.has(value.toLowerCase());

export const isOrdinaryValue = (value: string): boolean =>
  value.length < minSecretLength || isCommonDefault(value) || nonSecretPattern.test(value);

/** Also returns overridden and commented-out assignments, which a search prints like any other line. */
export const parseVariables = (text: string): Variable[] => [
  ...(Object.entries(parseEnv(text)) as Variable[]),
  ...text
    .matchAll(assignmentPattern)
    .filter(([line, , , , unquoted]) => !line.trimStart().startsWith("#") || !/^[a-z]+$/i.test(unquoted ?? ""))
    .map(([, name = "", ...values]): Variable => [name, values.find(Boolean) ?? ""]),
];

function listSecretParts([name, value]: Variable, isFromFile: boolean): string[] {
  const kind = classifyName(name);
  const isSecret = kind === "credential" || (kind === "possible" && value.length >= 12 && hasLettersAndDigits(value));
  const passwords = [...value.matchAll(urlPasswordPattern), ...value.matchAll(parameterPattern)];
  const mayHaveKey = isFromFile && (kind !== "metadata" || value.includes("://"));
  return [
    // A search prints each line of a multi-line value separately.
    ...(isSecret ? value.split(/\r?\n/).filter((line) => line === value || line.length >= 16) : []),
    ...passwords.map(([, password = ""]) => password),
    ...(mayHaveKey ? (value.match(/[\w+=-]{20,}/g) ?? []).filter(isGeneratedKey) : []),
  ];
}

function listEncodings(value: string): string[] {
  const decoded = new URLSearchParams(`value=${value.replace(/[+&]/g, encodeURIComponent)}`).get("value") ?? value;
  return [value, decoded, encodeURIComponent(value.toWellFormed()), JSON.stringify(value).slice(1, -1)];
}

/** Returns each secret in `variables`, in the encodings that programs print, with its variable's name. */
export const findSecrets = (variables: Variable[], { isFromFile = false } = {}): Variable[] =>
  variables.flatMap((variable) =>
    listSecretParts(variable, isFromFile)
      .filter((value) => !isOrdinaryValue(value))
      .flatMap((value) => [...new Set(listEncodings(value))])
      .map((value): Variable => [variable[0], value]),
  );

/** Returns the tokens in a JSON credential store. */
export const findStoredTokens = (json: string): Variable[] =>
  json
    .matchAll(/"(key|access|refresh|\w{0,30}(?:token|secret|verifier))"\s*:\s*"([^"\\]{12,})"/gi)
    .map(([, name = "", value = ""]): Variable => [name, value])
    // Pi's `key` may be the name of a variable or a command.
    .filter(([, value]) => !/^([A-Z_]+$|[!$])/.test(value))
    .toArray();
