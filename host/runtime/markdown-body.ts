import { stripFrontMatter } from "../base/normalize-front-matter.ts";
import { confinePath } from "../base/paths.ts";
import { readText } from "../base/text.ts";
import { getBoundary, type Locations } from "../config/locations.ts";
import type { Capability, MarkdownKind } from "../plugins/capability.ts";

import { expandMarkdownPlaceholders } from "./markdown-placeholders.ts";

/** Checks the path again, because a checkout may have replaced `file` with a symbolic link since planning. */
export const confineMarkdownFile = (
  { file, origin, boundary }: Capability<MarkdownKind>,
  locations: Locations,
): string => confinePath(file, boundary ?? getBoundary(locations, origin));

/** Returns the text below the front matter, with its format's placeholders expanded. */
export function readMarkdownBody(
  capability: Capability<MarkdownKind>,
  locations: Locations,
  options: Record<string, unknown> = {},
): string {
  const body = stripFrontMatter(readText(confineMarkdownFile(capability, locations)));
  return expandMarkdownPlaceholders(body, { capability, options }, locations);
}
