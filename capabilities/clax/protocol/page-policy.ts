// What a page may load on the embedded server, and what the viewer reports when it fails.

/** Only the user can widen it. It applies to every version of an artifact, and a fork does not inherit it. */
export interface PagePolicy {
  allowed_origins?: string[];
  content_security_policy?: "self" | "unrestricted";
  /** Whether an agent has requested `unrestricted`, and the user has yet to decide. */
  unrestricted_requested?: boolean;
}

export const problemKinds = ["blocked", "failed", "error"] as const;
export const problemLimits = { count: 10, textLength: 300 };

export interface PageProblem {
  kind: (typeof problemKinds)[number];
  /** A URL, or the message of an `error`. The page's scripts control it. */
  text: string;
}

export const problemLabels: Record<PageProblem["kind"], string> = {
  blocked: "Blocked request",
  failed: "Failed to load",
  error: "Script error",
};

/** Excludes wildcards and separators, which URL parsing accepts in a host and which would widen a policy. */
const originPattern = /^(http|ws)s?:\/\/[a-z\d-]+(\.[a-z\d-]+)*(:\d+)?$/;

/** Returns the origin of `url` if a policy can list it. The server at `serverPort` and its pages are never listed. */
export function parseExternalOrigin(url: string, serverPort: number | string): string | undefined {
  const { origin = "", hostname = "", port } = URL.parse(url) ?? {};
  const isOwnServer = port === String(serverPort) && /(^|\.)localhost$|^127\.0\.0\.1$/.test(hostname);
  return originPattern.test(origin) && !isOwnServer ? origin : undefined;
}

export const isOriginAllowed = (policy: PagePolicy, origin: string): boolean =>
  policy.content_security_policy === "unrestricted" || (policy.allowed_origins ?? []).includes(origin);
