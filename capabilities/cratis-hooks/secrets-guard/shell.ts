import { parseArguments, type ShellCommand, shellCommands, shellPaths } from "@cratis/pi";
import { isVariableFile } from "../environment-files.ts";
import { findViolation, type Violation } from "../guard.ts";
import { hasAnyOption, parseFileArguments } from "../programs.ts";
import { checkMarkers } from "../redaction/marker.ts";
import { createShellCheck } from "../shell-check.ts";
import { disclosingPrograms } from "./disclosure-rules.ts";
import { isOutputShown, printsOnlyNames, searchesOrdinaryNames } from "./output-flow.ts";
import { readers, stdinReaders } from "./readers.ts";
import { checkRead } from "./secret-files.ts";

const relevancePattern =
  /\b(env|printenv|environ|kubectl|vault|inspect|compose)\b|secret|token|password|mcp-auth|credential|kube|id_|\.(pem|key|envrc|p12|pfx|netrc|npmrc|pgpass)/i;

function checkDisclosure(command: ShellCommand): Violation | undefined {
  const { name, args, wraps } = command;
  const program = disclosingPrograms.get(name);
  if (!program || wraps || args.includes("--help") || args[0] === "--version") return undefined;
  const parsed = parseArguments(args, program.valueOptions);
  const operands = parsed.operands.join(" ").toLowerCase();
  const options = [...parsed.options].map(([option, value]) => `${option}=${value}`.toLowerCase());
  const hasOption = (pattern: RegExp): boolean => options.some((option) => pattern.test(option));
  const rule = program.rules.find(
    (candidate) =>
      (candidate.operands?.test(operands) ?? true) &&
      (candidate.matchesCommand?.(command) ?? true) &&
      (!candidate.requiredOption || hasOption(candidate.requiredOption)) &&
      !(candidate.exemptOption && hasOption(candidate.exemptOption)),
  );
  return rule && { cause: `this use of \`${name}\` prints ${rule.disclosedData}.`, remedy: rule.remedy };
}

function getPrintedFiles({ name, args, reads }: ShellCommand): string[] {
  // An empty `name` means that the redirect feeds a loop or `$(< file)`.
  if (name === "" || stdinReaders.includes(name)) return reads;
  const reader = readers.get(name);
  if (!reader) return [];
  const { options, operands } = parseFileArguments(args, reader);
  // A search of a bare `*` names no specific file, so it is allowed like a recursive search.
  const fileOperands = reader.scriptOptions ? operands.filter((word) => word !== "*") : operands;
  return hasAnyOption(options, reader.quietOptions) ? [] : [...reads, ...fileOperands];
}

export const checkShell = createShellCheck(relevancePattern, (event, context) => {
  const commands = shellCommands(event);
  const checkCommand = (command: ShellCommand): Violation | undefined => {
    const paths = getPrintedFiles(command)
      .flatMap((word) => shellPaths(word, command, context.cwd))
      .filter((path) => !(isVariableFile(path) && (printsOnlyNames(command) || searchesOrdinaryNames(command))));
    const violation = checkDisclosure(command) ?? findViolation(paths, (path) => checkRead(path, context));
    return violation && isOutputShown(command, commands) ? violation : undefined;
  };
  return checkMarkers(event, context) ?? findViolation(commands, checkCommand);
});
