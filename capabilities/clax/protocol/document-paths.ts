import { quoteText } from "./text.ts";

export const isPathSegment = (text: string): boolean =>
  /^[\w.~:@+-]{1,200}$/.test(text) && text !== "." && text !== "..";

/** Returns `path`, or throws a TypeError. A collection has an odd number of segments, and a document an even number. */
export function checkPath(path: string, kind: "collection" | "document"): string {
  const segments = path.split("/", 17);
  const quotedPath = quoteText(path.slice(0, 100));
  if (path.length > 1000 || segments.length > 16)
    throw new TypeError(`The path ${quotedPath} is over 1000 bytes or 16 segments.`);
  if (!segments.every(isPathSegment))
    throw new TypeError(
      `In ${quotedPath}, each segment must be 1 to 200 of A-Z a-z 0-9 _ . ~ : @ + -, and not . or ..`,
    );
  if ((segments.length % 2 === 0) !== (kind === "document"))
    throw new TypeError(`${quotedPath} is not a ${kind}: a path alternates collection and document.`);
  return path;
}
