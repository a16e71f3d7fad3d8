import { decodeHtml, getHtmlEncoding } from "../../../capabilities/clax/protocol/html-encoding.ts";
import type { StoredFile } from "../storage/blobs.ts";

export const bridgePath = "/_clax/bridge.js";

const doctype = /^\s*<!doctype[^>]*>/i;
const fragmentStart = '<!doctype html><meta name="viewport" content="width=device-width, initial-scale=1">';

/** Returns the page with the bridge script before its other scripts. A fragment gets a doctype. */
export function injectBridge(file: StoredFile, contract: string): StoredFile {
  const encoding = getHtmlEncoding(file.bytes);
  // A legacy encoding is retained, because the page's scripts, stylesheets and forms inherit it.
  const isUnicode = encoding.startsWith("UTF-");
  const page = isUnicode ? decodeHtml(file.bytes) : file.bytes.toString("latin1");
  const pageDoctype = doctype.exec(page)?.[0] ?? "";
  const script = `<script src="${bridgePath}" data-contract="${contract}"></script>`;
  return {
    ...file,
    bytes: Buffer.from(
      (pageDoctype || fragmentStart) + script + page.slice(pageDoctype.length),
      isUnicode ? "utf8" : "latin1",
    ),
    content_type: `text/html; charset=${isUnicode ? "utf-8" : encoding}`,
  };
}
