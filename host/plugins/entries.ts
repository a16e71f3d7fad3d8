import { existsSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import { entrySchemas } from "../../manifest/schema/entries.ts";
import type { Entry, KindName, ManifestHead } from "../../manifest/types.ts";
import { isRecord, type JsonPath } from "../base/json.ts";
import { confinePath, isInside } from "../base/paths.ts";
import { type Problem, type SourceLocation, toProblem } from "../base/problems.ts";
import { type ValidationError, validateSchema } from "../base/schema.ts";
import { suggestCorrection } from "../base/suggest.ts";
import type { DeferredEntry, MarkdownKind, PluginContent, PluginHead } from "./capability.ts";
import { createCapability } from "./create-capability.ts";
import { locateFiles, matchFiles, resolveManifestPath, splitGlob } from "./files.ts";
import { isProjectDocument } from "./formats/layout.ts";
import { failGuard, isBlockingGuard } from "./guard-failure.ts";
import type { LoadContext } from "./kind.ts";
import { createMarkdownCapabilities } from "./markdown-entries.ts";
import { recoverGuard } from "./recover-guard.ts";

/** An entry before validation. */
export interface RawEntry {
  value: unknown;
  /** Returns the source location of `path` within the entry. */
  locate(path: JsonPath): SourceLocation;
}

/** A manifest, read from a file or derived from a directory, whose entries are not yet validated. */
export interface Declaration {
  head: Omit<ManifestHead, "capabilities">;
  entries: RawEntry[];
  problems: Problem[];
}

/** The content that one entry gives. The paths of `errors` are relative to the entry. */
type EntryResult = Partial<PluginContent> & { errors?: ValidationError[]; guidanceFiles?: string[] };

const kindNames = Object.keys(entrySchemas);

/** Returns an error for each option whose `default` does not match the option's schema. */
export const validateOptionDefaults = ({ options }: Pick<Entry, "options">): ValidationError[] =>
  Object.entries(options?.properties ?? {}).flatMap(([name, schema]) =>
    validateSchema({ properties: { default: schema } }, schema).map((error) => ({
      ...error,
      path: ["options", "properties", name, ...error.path],
    })),
  );

function validateEntry(value: unknown, { getKind }: LoadContext): ValidationError[] {
  const kind = String(isRecord(value) ? (value.kind ?? "") : "");
  if (!kindNames.includes(kind)) {
    const fix = suggestCorrection(kind, kindNames, `Use one of: ${kindNames.join(", ")}.`);
    return [{ path: ["kind"], code: "invalid-value", cause: `"kind" has the unknown value "${kind}".`, fix }];
  }
  const errors = validateSchema(entrySchemas[kind as KindName], value);
  const entry = value as Entry;
  return errors.length > 0
    ? errors
    : [...validateOptionDefaults(entry), ...(getKind(entry).validateEntry?.(entry) ?? [])];
}

const createMissingFileError = (key: string, path: string): ValidationError => ({
  path: [key],
  code: "missing-file",
  cause: `"${key}" is "${path}", which matches no file.`,
  fix: "Create the file, or correct the path, which is relative to the manifest.",
});

function loadMarkdownEntry(plugin: PluginHead, entry: Entry<MarkdownKind>, context: LoadContext): EntryResult {
  const { boundary } = context;
  const [, variable, pattern = ""] = /^(?:\$\{(project|agentDir)\}\/)?(.*)$/s.exec(entry.file) ?? [];
  if (variable && plugin.origin === "packaged") {
    return { deferredEntries: [{ entry, ...splitGlob(pattern), variable: variable as DeferredEntry["variable"] }] };
  }
  const { path, glob } = locateFiles(plugin.directory, pattern);
  const inputs = [pattern];
  const missing = { inputs, errors: [createMissingFileError("file", entry.file)] };
  if (variable || (!glob && !existsSync(confinePath(path, boundary)))) return missing;
  const matched = glob
    ? { directory: path, files: matchFiles(path, glob, boundary), fromGlob: true }
    : { directory: dirname(path), files: [basename(path)], fromGlob: false };
  if (matched.files.length === 0) return missing;
  return {
    inputs,
    guidanceFiles: entry.kind === "path-guidance" ? matched.files.map((file) => join(matched.directory, file)) : [],
    ...createMarkdownCapabilities(plugin, entry, { ...matched, origin: plugin.origin }, context),
  };
}

/** A `path-guidance` glob skips a file that has no scope, which matters unless another entry loads that file. */
function findSkippedGuidance(files: Set<string>, { capabilities, problems }: PluginContent): Problem[] {
  const handled = new Set([...capabilities, ...problems].map((item) => "file" in item && item.file));
  return [...files.difference(handled)]
    .filter((file) => !isProjectDocument(basename(file, extname(file))))
    .map((file) => ({
      code: "questionable-setting",
      file,
      cause: 'The file has no scope, so the "path-guidance" entry that matches it does not load it.',
      fix: 'Add `paths` to its front matter, or load it with a "rule" entry.',
    }));
}

function loadModuleEntry(plugin: PluginHead, entry: Exclude<Entry, Entry<MarkdownKind>>): EntryResult {
  if (!entry.module) return { capabilities: [createCapability(plugin, entry, entry.id, {})] };
  if (!/\.[cm]?[jt]s$/i.test(entry.module)) {
    const cause = `"module" is "${entry.module}", which is not a TypeScript or JavaScript file.`;
    const fix = "Specify a .ts, .js or .mjs file, with its extension.";
    return { errors: [{ path: ["module"], code: "invalid-value", cause, fix }] };
  }
  const module = resolveManifestPath(plugin.directory, entry.module);
  const inputs = [entry.module];
  if (plugin.origin === "project" && !isInside(plugin.directory, module)) {
    const cause = `"module" is "${entry.module}", which is outside the plugin directory that consent covers.`;
    const fix = "Move the module into the plugin directory.";
    return { inputs, errors: [{ path: ["module"], code: "outside-plugin", cause, fix }] };
  }
  if (!existsSync(module)) return { inputs, errors: [createMissingFileError("module", entry.module)] };
  return { inputs, capabilities: [createCapability(plugin, entry, entry.id, { module })] };
}

function loadEntry(plugin: PluginHead, value: unknown, context: LoadContext): EntryResult {
  const errors = validateEntry(value, context);
  if (errors.length > 0) return { errors };
  const entry = value as Entry;
  try {
    return "file" in entry ? loadMarkdownEntry(plugin, entry, context) : loadModuleEntry(plugin, entry);
  } catch (error) {
    return { problems: [toProblem(error, plugin.source)] };
  }
}

/** Validates and loads `entries`. An invalid entry is reported and skipped; the others load. */
export function loadEntries(plugin: PluginHead, entries: RawEntry[], context: LoadContext): PluginContent {
  const content: PluginContent = { capabilities: [], deferredEntries: [], inputs: [], problems: [] };
  const ids = new Set<string>();
  const allGuidanceFiles = new Set<string>();
  for (const [index, { value, locate }] of entries.entries()) {
    const {
      capabilities = [],
      deferredEntries = [],
      inputs = [],
      problems = [],
      errors = [],
      guidanceFiles = [],
    } = loadEntry(plugin, value, context);
    for (const file of guidanceFiles) allGuidanceFiles.add(file);
    content.deferredEntries.push(...deferredEntries);
    content.inputs.push(...inputs);
    const entryProblems = [...problems, ...errors.map(({ path, ...error }) => ({ ...locate(path), ...error }))];
    content.problems.push(...entryProblems);
    const [problem] = capabilities.length === 0 ? entryProblems : [];
    for (const capability of problem ? recoverGuard(plugin, value, index, problem) : capabilities) {
      const id = capability.id.toLowerCase();
      if (ids.has(id)) {
        const cause = `The capability id "${id}" is declared twice.`;
        const duplicate: Problem = {
          ...locate(["id"]),
          code: "duplicate-name",
          cause,
          fix: 'Change the "id" of one entry.',
        };
        content.problems.push(duplicate);
        if (isBlockingGuard(capability))
          content.capabilities.push(failGuard({ ...capability, id: `${capability.id}-${index + 1}` }, duplicate));
      } else content.capabilities.push(capability);
      ids.add(id);
    }
  }
  content.problems.push(...findSkippedGuidance(allGuidanceFiles, content));
  return content;
}
