import { truncateCodePoints } from "./limits.ts";

const characterByEntity: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };
/** Controls other than white space, and invisible characters other than joiners and direction marks. */
const invisibleCharacterPattern = /(?![\t-\r\u200C-\u200F\u061C])[\p{Cc}\p{Cf}]/gu;

const normalizeTitle = (text: string): string =>
  text
    .replace(/&(amp|lt|gt|quot|apos);/g, (entity, name: string) => characterByEntity[name] ?? entity)
    .replace(invisibleCharacterPattern, "")
    .replace(/\s+/g, " ")
    .trim();

/** Extracts the title by the rules of Clax's other clients, which are stricter than a browser's. */
export function extractTitle(html: string): string | undefined {
  const opening = /<!--|<(script|style|svg|title)(?=[\s/>])/gi;
  for (let match = opening.exec(html); match; match = opening.exec(html)) {
    const name = match[1]?.toLowerCase();
    const start = name ? html.indexOf(">", opening.lastIndex) + 1 : opening.lastIndex;
    if (start === 0) return undefined;
    opening.lastIndex = start;
    if (name === "svg" && html[start - 2] === "/") continue;
    const closing = new RegExp(name ? `</${name}(?=[\\s/>])` : "-->", "gi");
    closing.lastIndex = start;
    const end = closing.exec(html);
    if (!end) return undefined;
    if (name === "title")
      return truncateCodePoints(normalizeTitle(html.slice(start, end.index)), 200).trimEnd() || undefined;
    opening.lastIndex = closing.lastIndex;
  }
  return undefined;
}
