import type { Entry, KindName } from "../../manifest/types.ts";
import type { Markdown } from "../base/markdown.ts";
import type { Boundary } from "../base/paths.ts";
import type { ValidationError } from "../base/schema.ts";
import type { MarkdownDescription } from "./capability.ts";

/** The members of a kind that loading a plugin uses. */
export interface EntryKind<Name extends KindName = KindName> {
  /** Checks the constraints that the entry's schema cannot express. */
  validateEntry?(entry: Entry<Name>): ValidationError[];
  /** Returns the metadata of one of the entry's Markdown files, or `undefined` to skip the file. */
  describeMarkdown?(
    markdown: Markdown,
    source: { entry: Entry<Name>; stem: string; fromGlob: boolean },
  ): MarkdownDescription | undefined;
}

export type GetEntryKind = (entry: { kind: KindName }) => EntryKind;

export interface LoadContext {
  /** Replaces the name that the plugin declares. */
  qualifiedName?: string;
  getKind: GetEntryKind;
  /** The directory that the plugin's files must be inside, if any. */
  boundary?: Boundary;
  /** Project files in one of its subdirectories apply only there. */
  projectRoot?: string;
}
