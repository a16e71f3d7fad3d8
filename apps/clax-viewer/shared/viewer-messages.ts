/** Messages from the viewer to the bridge in a page. The reverse direction is untrusted: see page-messages.ts. */

export type Theme = "light" | "dark";

/** The fields of a thread's anchor that the bridge uses to find its element or text range. */
export interface PageAnchor {
  kind: string;
  selector?: string | null;
  quote?: string | null;
  prefix?: string | null;
  suffix?: string | null;
  html_hash?: string | null;
  area?: AreaFractions;
}

export type AreaFractions = Record<"x" | "y" | "w" | "h", number>;

export const anchorLimits = { selector: 1024, quote: 2000, context: 64, fingerprint: 80 };

/** A thread's marker on the page. It has no comment text, which the page must not read. */
export interface Pin {
  threadId: string;
  number: number;
  anchor: PageAnchor;
}

export type ViewerMessage =
  | { type: "theme"; theme: Theme }
  | { type: "scroll"; y: number }
  | { type: "picking"; on: boolean; areaOnly: boolean }
  | { type: "pins"; pins: Pin[] }
  | { type: "highlight"; anchor: PageAnchor | null }
  | { type: "documents-changed" };

/** The user and capability data exposed to a page. `id` and `name` are null unless the page declared them. */
export interface Identity {
  hasDocuments: boolean;
  id: string | null;
  name: string | null;
}

export interface PageError {
  code: string;
  message: string;
}

export type Reply = { value: unknown } | { failure: PageError };
