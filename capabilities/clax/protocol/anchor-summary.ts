import { truncateCodePoints } from "./limits.ts";
import type { Anchor } from "./wire.ts";

/** Returns `quote` on one line, with an ellipsis after `length` code points if it is longer. */
export function createExcerpt(quote: string, length: number): string {
  const line = quote.replace(/\s+/g, " ").trim();
  const start = truncateCodePoints(line, length);
  return start === line ? line : `${start}…`;
}

function describeTarget({ kind, selector, custom_name, area }: Anchor, areaSuffix: string): string {
  const formatPercentage = (fraction: number): string => `${Math.round(100 * fraction) || "<1"}%`;
  if (kind === "area" && area)
    return `area in ${selector} (${formatPercentage(area.w)} × ${formatPercentage(area.h)}${areaSuffix})`;
  return kind === "custom" ? `custom:${custom_name}` : (selector ?? "");
}

/** Describes `anchor` in one line. `areaSuffix` follows the size of an area. */
export function summarizeAnchor(anchor: Anchor, areaSuffix = ""): string {
  if (anchor.kind === "artifact") return "the whole artifact";
  const file = anchor.file && anchor.file !== "index.html" ? `${anchor.file} › ` : "";
  const quote = createExcerpt(anchor.quote ?? "", 120).replace(/[«»]/g, '"');
  return file + describeTarget(anchor, areaSuffix) + (quote && `  «${quote}»`);
}
