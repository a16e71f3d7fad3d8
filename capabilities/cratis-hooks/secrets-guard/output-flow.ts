import { parseArguments, type ShellCommand, wordList } from "@cratis/pi";
import { hasAnyOption, parseFileArguments } from "../programs.ts";
import { readers, stdinReaders } from "./readers.ts";
import { isSecretName } from "./secret-names.ts";

const printers = wordList("echo printf print write-output write-host");
/** Programs that print nothing of their standard input. */
const sinks = wordList(
  "wc sha1sum sha256sum sha512sum shasum md5sum pbcopy clip xclip wl-copy out-null measure-object",
);
const searchPrograms = wordList("grep egrep rg findstr select-string sls");
const lineFilters = wordList("sort uniq");

/** Whether `command` prints only the names of `NAME=value` lines. */
export function printsOnlyNames({ name, args }: ShellCommand): boolean {
  const text = args.join(" ");
  if (name === "cut") return /-d ?=/.test(text) && /-f ?1( |$)/.test(text);
  if (name === "awk") return /^-F ?= (\/[^/]*\/ ?)?\{ ?print \$1 ?\}( |$)/.test(text);
  if (name === "sed") return /^(-[Ee] )?s\/=\.\*\$?\/[^/&\\]*\/g?( [^-]|$)/.test(text);
  return name === "grep" && /^(-o -E|-E -o|-oE|-Eo|-o) \^\[(\^#?=#?|[\w-]+)\][*+]=?( |$)/.test(text);
}

function discardsInput(command: ShellCommand): boolean {
  const { name, args } = command;
  if (sinks.includes(name) || printsOnlyNames(command)) return true;
  if (args.some((word) => /^--(password-stdin|with-token)$/.test(word))) return true;
  if (name === "gh") return args[0] === "secret" && args[1] === "set";
  if (name === "kubectl") return args.includes("apply") && !args.some((word) => /^(-o|--output)/.test(word));
  const reader = readers.get(name);
  return reader !== undefined && hasAnyOption(parseFileArguments(args, reader).options, reader.quietOptions);
}

function isVariablePrinted(variable: string, commands: readonly ShellCommand[]): boolean {
  const reference = new RegExp(`\\$\\{?${RegExp.escape(variable)}\\b`);
  return commands.some(
    (command) =>
      printers.includes(command.name) &&
      command.args.some((word) => reference.test(word)) &&
      isOutputShown(command, []),
  );
}

/** Whether the output of `command`, one of a call's `commands`, may reach the tool result or a file. */
export function isOutputShown(command: ShellCommand, commands: readonly ShellCommand[]): boolean {
  for (let target = command.outputTarget; target; target = target.command.outputTarget) {
    if (target.kind === "discarded") return false;
    if (target.kind === "file") return true;
    if (target.kind === "variable") return isVariablePrinted(target.name, commands);
    const { name } = target.command;
    if (name === "tee") return true;
    const isPrinter = printers.includes(name) || readers.has(name) || stdinReaders.includes(name);
    if (target.kind === "argument" ? !isPrinter : discardsInput(target.command)) return false;
  }
  return true;
}

function isOrdinarySearch({ name, args }: ShellCommand, patterns: string[]): boolean {
  const names = patterns.flatMap((pattern) => pattern.match(/[a-z]\w+/gi) ?? []);
  const options = [...parseArguments(args).options.keys()];
  const printsOtherLines = options.some((option) => /^-([vABCz\d]$|-invert|-.*context|-passthru)/.test(option));
  return searchPrograms.includes(name) && names.length > 0 && !names.some(isSecretName) && !printsOtherLines;
}

/** Whether `command` is piped to a search for variables whose names do not suggest a secret. */
export function isFilteredByName(command: ShellCommand): boolean {
  let target = command.outputTarget;
  while (target?.kind === "pipe" && lineFilters.includes(target.command.name)) target = target.command.outputTarget;
  return target?.kind === "pipe" && isOrdinarySearch(target.command, parseArguments(target.command.args).operands);
}

/** Whether `command` searches a file for literal names that do not suggest a secret, as in `grep ^PORT= .env`. */
export function searchesOrdinaryNames(command: ShellCommand): boolean {
  const { options, operands } = parseArguments(command.args);
  const [pattern = ""] = operands;
  const isLiteral = /^[\^(]*\w{3,}(=?\\?\|\^?\w{3,})*\)?=?$/.test(pattern);
  return isLiteral && !hasAnyOption(options, wordList("-e --regexp -f --file")) && isOrdinarySearch(command, [pattern]);
}

/** The parts of a container, image or workload that hold no environment, arguments or annotations. */
const publicFieldPattern =
  /^(\.?\[\d*\])?(\.items\[\d*\])?\.(State|NetworkSettings|Mounts|Id|Name|Image|Created|RestartCount|RepoTags|RepoDigests|Size|Architecture|Os|Config\.(Image|ExposedPorts|User|WorkingDir)|HostConfig\.(PortBindings|RestartPolicy|Binds)|status|metadata\.(name|namespace|labels)|spec\.(replicas|nodeName|(template\.spec\.)?containers\[\d*\]\.(name|image|ports|resources)))(\.\w+|\[\d*\])*$/;

/** Whether `command` is piped to a `jq` or `yq` that selects only such fields. */
export function isFilteredByField({ outputTarget }: ShellCommand): boolean {
  if (outputTarget?.kind !== "pipe" || !["jq", "yq"].includes(outputTarget.command.name)) return false;
  const [filter = ""] = parseArguments(outputTarget.command.args).operands;
  return filter.split(",").every((path) => publicFieldPattern.test(path.replace(/\s|\|/g, "")));
}
