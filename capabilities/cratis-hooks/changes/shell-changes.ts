import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { type ShellCommand, shellCommands, shellPaths, type ToolEvent } from "@cratis/pi";
import { getStats, isDirectory } from "../files.ts";
import { hasAnyOption, parseFileArguments } from "../programs.ts";
import { createChanges, type FileChange } from "./change.ts";
import { type WriterSyntax, writers } from "./writers.ts";

type PathResolver = (word: string) => string[];

/**
 * A `word` that ends in `/.`, or in `/` for some programs, names the entries of `source`. If `source` does not exist
 * yet, they are unknown, so the result includes ".": the whole destination.
 */
function listDestinationNames(source: string, word: string): string[] {
  if (!/(^|\/)\.$|\/$/.test(word)) return [basename(source)];
  return [basename(source), ...(isDirectory(source) ? readdirSync(source) : ["."])];
}

/** Returns the paths that `sources` are copied to: `destination` itself, or paths in it if it is a directory. */
function resolveDestinationPaths(sources: string[], destination: string, resolvePaths: PathResolver): string[] {
  const target = resolvePaths(destination).at(-1);
  if (target === undefined) return [];
  if (sources.length < 2 && !destination.endsWith("/") && !isDirectory(target)) return [target];
  return sources.flatMap((word) =>
    resolvePaths(word).flatMap((source) => listDestinationNames(source, word).map((name) => join(target, name))),
  );
}

function getWriterChanges(
  writer: WriterSyntax,
  { args, input }: ShellCommand,
  resolvePaths: PathResolver,
): FileChange[] {
  const { valueOptions = [], outputOptions = [], outputPrefix, requiredOptions, operands: kind } = writer;
  const { directoryOptions = [], pathOptions = [] } = writer.destination ?? {};
  const { options, operands } = parseFileArguments(args, {
    ...writer,
    valueOptions: [...valueOptions, ...outputOptions, ...directoryOptions, ...pathOptions],
  });
  if (requiredOptions && !hasAnyOption(options, requiredOptions)) return [];
  const getOptionValues = (names: string[]): string[] => names.flatMap((name) => options.get(name) ?? []);

  const prefixedOutputs = operands.flatMap((word) =>
    outputPrefix && word.startsWith(outputPrefix) ? word.slice(outputPrefix.length) : [],
  );
  const outputs = [...getOptionValues(outputOptions), ...prefixedOutputs].flatMap(resolvePaths);
  const [explicitDestination] = [
    ...getOptionValues(directoryOptions).map((directory) => `${directory}/`),
    ...getOptionValues(pathOptions),
  ];
  // Given one operand, `ln` and `Copy-Item` use the working directory as the destination.
  const destination = writer.destination && (explicitDestination ?? (operands.length > 1 ? operands.pop() : "."));
  const destinationPaths = destination ? resolveDestinationPaths(operands, destination, resolvePaths) : [];
  const [source, ...otherSources] = destination && !kind ? operands.flatMap(resolvePaths) : [];
  const copyFields = source && otherSources.length === 0 ? { source } : {};
  const keepsExisting = hasAnyOption(options, writer.noClobberOptions);
  return [
    ...outputs.flatMap((path) => createChanges(path, "write")),
    ...destinationPaths
      .filter((path) => !(keepsExisting && getStats(path)?.isFile()))
      .flatMap((path) => createChanges(path, "write").map((change) => ({ ...change, ...copyFields }))),
    ...(kind ? operands.flatMap(resolvePaths).flatMap((path) => createChanges(path, kind, input)) : []),
  ];
}

/** Yields the changes that a shell call makes through redirects and the programs in `writers`. */
export function* getShellChanges(event: ToolEvent, cwd: string): Generator<FileChange> {
  for (const command of shellCommands(event)) {
    const resolvePaths: PathResolver = (word) => shellPaths(word, command, cwd);
    for (const path of command.writes.flatMap(resolvePaths)) yield* createChanges(path, "write", command.output);
    const writer = writers.get(command.name);
    if (writer) yield* getWriterChanges(writer, command, resolvePaths);
  }
}
