import { isUtf8 } from "node:buffer";
import { legacyHookDecode } from "@exodus/bytes/encoding.js";
import sniffHtmlEncoding from "html-encoding-sniffer";

export const isHtmlType = (contentType: string): boolean => /^text\/html\b/i.test(contentType);

/** Valid UTF-8 takes precedence over `<meta charset>`, because a page that is published as a string is stored as UTF-8. */
export const getHtmlEncoding = (bytes: Uint8Array): string => (isUtf8(bytes) ? "UTF-8" : sniffHtmlEncoding(bytes));

export const decodeHtml = (bytes: Uint8Array): string => legacyHookDecode(bytes, getHtmlEncoding(bytes));
