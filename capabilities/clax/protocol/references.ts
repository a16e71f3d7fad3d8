import { BlockList, isIP } from "node:net";
import { isArtifactId } from "./ids.ts";

export interface ArtifactReference {
  id: string;
  version?: number;
}

const maxVersion = 2 ** 32 - 1;

function parseVersion([prefix, digits = ""]: string[]): number | undefined {
  const isVersion = prefix === "v" && /^(0|[1-9]\d*)$/.test(digits) && Number(digits) <= maxVersion;
  return isVersion ? Number(digits) : undefined;
}

/** Parses an artifact ID, or a URL or path on the current server. */
export function parseReference(text: string): ArtifactReference | undefined {
  const [base = ""] = text.split(/[?#]/, 1);
  if (isArtifactId(base)) return { id: base };
  const segments = base.replace(/^https?:\/\//i, "").split("/");
  const [host = "", first, ...rest] = segments;
  const [, site = ""] = /^([^.]+)\.localhost(?::\d+)?$/.exec(host.toLowerCase()) ?? [];
  if (isArtifactId(site)) return { id: site, version: first === "_clax" ? parseVersion(rest) : undefined };
  const idIndex = segments.findIndex(
    (segment, index) => isArtifactId(segment) && /^[ac]$/.test(segments[index - 1] ?? ""),
  );
  const id = segments[idIndex];
  return id === undefined ? undefined : { id, version: parseVersion(segments.slice(idIndex + 1)) };
}

const localNetworks =
  "0.0.0.0/32 10.0.0.0/8 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.168.0.0/16 ::/127 fc00::/7 fe80::/10";

const getAddressFamily = (address: string): "ipv4" | "ipv6" => (isIP(address) === 4 ? "ipv4" : "ipv6");

function isLocalHost(hostname: string): boolean {
  const address = hostname.replace(/^\[|\]$/g, "");
  if (!isIP(address)) return !hostname.includes(".") || /\.(localhost|local)$/.test(hostname);
  const local = new BlockList();
  for (const [network = "", bits] of localNetworks.split(" ").map((subnet) => subnet.split("/"))) {
    local.addSubnet(network, Number(bits), getAddressFamily(network));
  }
  return local.check(address, getAddressFamily(address));
}

/** A local server has many host names, so only its scheme and port are compared. */
export function isOnServer(url: URL, server: URL): boolean {
  if (url.protocol !== server.protocol || url.port !== server.port) return false;
  return `.${url.hostname}`.endsWith(`.${server.hostname}`) || isLocalHost(server.hostname);
}
