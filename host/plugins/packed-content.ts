// A form of a plugin's content that parses faster as JSON: its capabilities omit the values that they share.
import { isDeepStrictEqual } from "node:util";
import type { Capability, DirectoryContent } from "./capability.ts";

const sharedKeys = [
  ...["plugin", "origin", "directory", "boundary"],
  ...["when", "unless", "options", "requiredOptions", "needsConsent"],
] as const;

type SharedValues = Pick<Capability, (typeof sharedKeys)[number]>;

export interface PackedContent<Content> {
  content: Content;
  /** Absent if `content` is not packed. */
  shared?: SharedValues;
}

export function packContent<Content extends DirectoryContent>(content: Content): PackedContent<Content> {
  const [first] = content.capabilities;
  // A key that one capability lacks cannot be shared, because unpacking would add it.
  const keys = sharedKeys.filter((key) => content.capabilities.every((capability) => capability[key] !== undefined));
  const shared = Object.fromEntries(keys.map((key) => [key, first?.[key]]));
  const capabilities = content.capabilities.map((capability) => {
    const ownEntries = Object.entries(capability).filter(([key, value]) => !isDeepStrictEqual(value, shared[key]));
    return {
      ...Object.fromEntries(ownEntries),
      ...("file" in capability && capability.file === capability.source && { source: undefined }),
    };
  });
  return { content: { ...content, capabilities }, shared: shared as SharedValues };
}

/** Restores the content in place. Named assignments are several times faster than a spread or a loop over the keys. */
export function unpackContent<Content extends DirectoryContent>({ content, shared }: PackedContent<Content>): Content {
  if (!shared) return content;
  for (const capability of content.capabilities) {
    capability.plugin ??= shared.plugin;
    capability.origin ??= shared.origin;
    capability.directory ??= shared.directory;
    capability.boundary ??= shared.boundary;
    capability.when ??= shared.when;
    capability.unless ??= shared.unless;
    capability.options ??= shared.options;
    capability.requiredOptions ??= shared.requiredOptions;
    capability.needsConsent ??= shared.needsConsent;
    capability.source ??= (capability as Capability<"skill">).file;
  }
  return content;
}
