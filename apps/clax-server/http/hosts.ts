import { isArtifactId } from "../../../capabilities/clax/protocol/ids.ts";

const parseHostname = (host = ""): string => host.toLowerCase().replace(/:\d+$/, "");

/** Returns whether `host` addresses the API and viewer. Other names are rejected to prevent DNS rebinding. */
export function isMainHost(host: string | undefined): boolean {
  return ["localhost", "127.0.0.1", "[::1]"].includes(parseHostname(host));
}

/** Returns the artifact ID of a `<id>.localhost` Host header. */
export function parseSiteArtifactId(host: string | undefined): string | undefined {
  const id = /^(.*)\.localhost$/.exec(parseHostname(host))?.[1];
  return id !== undefined && isArtifactId(id) ? id : undefined;
}

export const getViewerOrigin = (port: number): string => `http://localhost:${port}`;
