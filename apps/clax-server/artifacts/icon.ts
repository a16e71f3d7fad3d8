import { kibibyte } from "../../../capabilities/clax/protocol/limits.ts";
import { throwHttpError } from "../http/errors.ts";
import type { FileChanges } from "./files.ts";

const allowedElements = new Set(
  "svg g defs title desc path rect circle ellipse line polyline polygon text tspan use linearGradient radialGradient stop clipPath mask style".split(
    " ",
  ),
);

/**
 * Validates `icon.svg` as the Clax daemon does, so that a page accepted here is also accepted there. This is not a
 * security check: the file is served only sandboxed or on its artifact's origin.
 */
export function checkIcon(changes: FileChanges): void {
  const icon = changes.get("icon.svg");
  const rule = icon && (icon.size > 32 * kibibyte ? "be at most 32 KB" : findViolatedRule(icon.bytes.toString()));
  if (rule) throwHttpError(400, "invalid_icon", `icon.svg must ${rule}.`, { rule });
}

function findViolatedRule(svg: string): string | undefined {
  const viewBox = /\sviewBox\s*=\s*["']([^"']*)/.exec(svg)?.[1] ?? "";
  const [, , width = 0, height] = viewBox
    .trim()
    .split(/[\s,]+/)
    .map(Number);
  if (!(width > 0) || width !== height) return "have a square viewBox";
  const elements = Array.from(svg.matchAll(/<([A-Za-z][\w:-]*)/g), ([, name = ""]) => name);
  if (!elements.every((name) => allowedElements.has(name)) || /\son\w+\s*=/i.test(svg))
    return "contain only static shapes, with no script";
  if (/(href\s*=\s*["']|url\(\s*["']?)[^#"'\s]|@import|<!ENTITY/i.test(svg)) return "contain no external references";
  return undefined;
}
