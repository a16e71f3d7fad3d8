// Finds the origins that a version's source text loads from. URLs that scripts compute are detected in the viewer.
import { isHtmlType } from "../../../capabilities/clax/protocol/html-encoding.ts";
import {
  isOriginAllowed,
  type PagePolicy,
  parseExternalOrigin,
} from "../../../capabilities/clax/protocol/page-policy.ts";
import { quoteText } from "../../../capabilities/clax/protocol/text.ts";
import type { StoredFile } from "../storage/blobs.ts";

const maxListedOrigins = 10;

// An unterminated comment or element matches to the end of the text, so that the cost stays linear.
const markupPattern =
  /<!--.*?(?:-->|$)|<(?<rawName>script|style)\b(?<rawAttributes>[^<>]*)>(?<code>.*?)(?:<\/\k<rawName>|$)|<(?<name>[a-z]+)\b(?<attributes>[^<>]*)>/gis;
const attributePattern = /\s([\w:-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))/g;
const urlPattern = /(?:(?:http|ws)s?:)?\/\/[\w.:-]{1,260}/gi;
const listedUrlPattern = new RegExp(`(?<=^|\\s|[xw],)${urlPattern.source}`, "gi");
const codeUrlPattern = new RegExp(
  `(?:\\b(?:url|fetch|import|importScripts|WebSocket|EventSource)\\(\\s{0,20}["'\`]?|(?:\\b(?:import|from)|\\.src ?=) ?["'\`])(${urlPattern.source})`,
  "gi",
);

const findCodeUrls = (code: string): string[] => Array.from(code.matchAll(codeUrlPattern), ([, url = ""]) => url);

function* findMarkupUrls(markup: string): Generator<string> {
  for (const { groups = {} } of markup.matchAll(markupPattern)) {
    const { rawName, rawAttributes, code = "", name = rawName ?? "", attributes = rawAttributes ?? "" } = groups;
    const loadsHref = /^(image|use)$/i.test(name) || (/^link$/i.test(name) && /stylesheet|preload/i.test(attributes));
    for (const [, attribute = "", ...values] of attributes.matchAll(attributePattern)) {
      const value = values.join("");
      if (/^style$/i.test(attribute)) yield* findCodeUrls(value);
      if (/^(src|srcset|poster|action)$/i.test(attribute) || (loadsHref && /href$/i.test(attribute)))
        yield* value.match(listedUrlPattern) ?? [];
    }
    yield* /importmap/i.test(attributes) ? (code.match(urlPattern) ?? []) : findCodeUrls(code);
  }
}

function findUrls({ bytes, content_type }: StoredFile): Iterable<string> {
  if (isHtmlType(content_type)) return findMarkupUrls(bytes.toString("latin1"));
  return /^text\/css|javascript/i.test(content_type) ? findCodeUrls(bytes.toString("latin1")) : [];
}

/** Returns a warning that names the origins in `files` that `policy` blocks, if there are any. */
export function getBlockedOriginWarnings(
  files: Iterable<[path: string, file: StoredFile]>,
  policy: PagePolicy,
  serverPort: number,
): string[] {
  const pathByOrigin = new Map<string, string>();
  for (const [path, file] of files) {
    for (const url of new Set(findUrls(file))) {
      // An asset's URL is served as a relative one, whatever its port.
      if (/^http:\/\/\w{12}\.localhost:/.test(url)) continue;
      const origin = parseExternalOrigin(url.startsWith("//") ? `http:${url}` : url, serverPort);
      if (origin && !isOriginAllowed(policy, origin)) pathByOrigin.getOrInsert(origin, path);
    }
  }
  if (pathByOrigin.size === 0) return [];
  const entries = [...pathByOrigin]
    .slice(0, maxListedOrigins)
    .map(([origin, path]) => `${origin} (in ${quoteText(path)})`);
  if (pathByOrigin.size > maxListedOrigins) entries.push(`${pathByOrigin.size - maxListedOrigins} more`);
  return [
    `The viewer will block requests to ${entries.join(", ")}. Inline that content or send it in files, or tell the person to allow it in the notice above the page. You cannot allow it.`,
  ];
}
