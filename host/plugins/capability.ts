import type { Condition, ConsentRequirement, Entry, KindName, ObjectSchema, Profile } from "../../manifest/types.ts";
import type { Problem } from "../base/problems.ts";
import type { Origin } from "../config/origin.ts";

/** Why a guard cannot run. */
export interface GuardFailure {
  /** The file, the cause and the fix. */
  description: string;
  /** The files that the model may still read and edit, to apply the fix. */
  repairPaths: string[];
}

interface CapabilityBase {
  /** `<plugin>/<localId>`. */
  id: string;
  localId: string;
  plugin: string;
  /** The name that the plugin declares, if `plugin` differs because another plugin has that one. */
  declaredPlugin?: string;
  origin: Origin;
  /** The plugin's directory. */
  directory: string;
  /** The directory that must contain its files, if that is not the one of its origin. */
  boundary?: string;
  /** The file that declares it. */
  source: string;
  /** Its own conditions and its plugin's. One condition of each inner list must be satisfied. */
  when: Condition[][];
  unless: Condition[];
  options: NonNullable<ObjectSchema["properties"]>;
  /** The options that must have a value before its code runs. */
  requiredOptions?: string[];
  needsConsent: ConsentRequirement[];
  /** Set on a hook that takes the place of a guard that cannot run. */
  failure?: GuardFailure;
}

interface MarkdownBase {
  name: string;
  /** The length of the Markdown body. */
  chars: number;
  /** Whether its format applies it only on request. */
  manual?: boolean;
  /** The name in its file, if `name` has the plugin's name as a prefix because another plugin has that name too. */
  unqualifiedName?: string;
}

interface MarkdownDetails {
  /** A `manual` rule that has a `description` is one that the model may request. */
  rule: MarkdownBase & { description?: string };
  "path-guidance": MarkdownBase & { paths: string[] };
  skill: MarkdownBase & {
    description: string;
    /** A hash of its description and body, on which the search index is keyed. */
    contentHash: string;
    hintPaths: string[];
    hintContent: string[];
    listed: boolean;
    needsCopy: boolean;
  };
  prompt: MarkdownBase & { description: string; shellCommands: string[] };
  agent: MarkdownBase & {
    description: string;
    tools?: string[];
    /** Without `tools`: the tools that it has in addition to those of a new session. */
    addedTools: string[];
    deniedTools: string[];
    model?: string;
    fallbackModels: string[];
    thinking?: string;
    maxTurns?: number;
    skills: string[];
    disabled: boolean;
  };
}

export type MarkdownKind = keyof MarkdownDetails;

/** The metadata derived from a Markdown file's name, front matter and body. */
export type MarkdownDescription<Kind extends MarkdownKind = MarkdownKind> = {
  [Name in MarkdownKind]: MarkdownDetails[Name] & { kind: Name; when?: Condition[][] };
}[Kind];

/** A validated manifest entry, with absolute paths and its plugin's shared keys merged in. */
export type Capability<Kind extends KindName = KindName> = {
  [Name in KindName]: Omit<Entry<Name>, keyof CapabilityBase> &
    CapabilityBase &
    (Name extends MarkdownKind ? MarkdownDetails[Name] : unknown);
}[Kind];

/** A Markdown entry whose `file` starts with `${project}` or `${agentDir}`, and so is resolved for each workspace. */
export interface DeferredEntry {
  entry: Entry<MarkdownKind>;
  /** The fixed directory prefix of `file`, relative to `variable`. The entry is skipped if it does not exist. */
  base: string;
  /** The rest of `file`, relative to `base`. */
  glob: string;
  variable: "project" | "agentDir";
}

/** The part of a plugin that does not depend on its entries. */
export interface PluginHead
  extends Pick<CapabilityBase, "origin" | "directory" | "source" | "when" | "unless" | "options" | "requiredOptions"> {
  name: string;
  description: string;
  needsConsent: ConsentRequirement[];
  claims: KindName[];
}

export interface PluginContent {
  capabilities: Capability[];
  deferredEntries: DeferredEntry[];
  /** The files and globs that it was loaded from, relative to its directory. */
  inputs: string[];
  problems: Problem[];
}

export interface Plugin extends PluginHead, PluginContent {
  /** Its profile catalog, if it has one. Its skills are then active only when a profile selects them. */
  profiles?: Profile[];
  /** Whether the plugin is only the file `source`, and not the rest of `directory`. */
  isSingleFile?: boolean;
  /** A hash of the parts of its marketplace item that can run. They are outside `directory`, but consent covers them. */
  definitionHash?: string;
  version?: string;
  /** The text of the `plugins` item that gives it. */
  listedAs?: string;
  /** Set if it is in the immutable store. Unlike `directory`, it is the same for every revision. */
  pinnedId?: string;
  marketplaceItemName?: string;
}

/** What was read from one directory: a plugin, or the files of a deferred entry. */
export type DirectoryContent = Pick<Plugin, "directory" | "inputs" | "capabilities" | "problems">;

export interface LoadedPlugins {
  plugins: Plugin[];
  /** The problems that belong to none of `plugins`. */
  problems: Problem[];
}
