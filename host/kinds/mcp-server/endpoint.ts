import type { Redactor } from "../../base/redactor.ts";
import type { Locations } from "../../config/locations.ts";
import type { Capability } from "../../plugins/capability.ts";
import { createExpander } from "./variables.ts";

type Server = Capability<"mcp-server">;

/** An HTTP server's entry, with its variables expanded. */
export interface Endpoint {
  serverId: string;
  url: URL;
  /** The URL as the entry has it, without the query string, which may contain an API key. */
  displayUrl: string;
  transport: Server["transport"];
  headers: Record<string, string>;
  oauth: NonNullable<Server["oauth"]>;
  agentDir: string;
}

export const formatDisplayUrl = (template: string): string => template.replace(/[?#].*/s, "");

/** An entry with its own `Authorization` header does not use OAuth. */
export const usesOAuth = ({ url, headers = {} }: { url?: unknown; headers?: object }): boolean =>
  url !== undefined && !Object.keys(headers).some((name) => name.toLowerCase() === "authorization");

export function resolveEndpoint(server: Server, locations: Locations, redactor?: Redactor): Endpoint {
  const { localId, url: template = "", transport, oauth = {} } = server;
  const { expandValue, expandRecord } = createExpander(server, locations);
  const url = URL.parse(expandValue(template, "url"));
  const displayUrl = formatDisplayUrl(template);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw new Error(`"url", ${displayUrl}, does not expand to an HTTP URL without a username or password.`);
  // A network error names the host, which is only a part of the variable's value.
  if (!template.toLowerCase().includes(url.hostname)) redactor?.addValue(url.hostname, "<host>");
  const { clientId, clientSecret } = oauth;
  return {
    serverId: localId,
    url,
    displayUrl,
    transport,
    headers: expandRecord(server.headers, "headers"),
    oauth: {
      ...oauth,
      clientId: clientId && expandValue(clientId, "oauth.clientId"),
      clientSecret: clientSecret && expandValue(clientSecret, "oauth.clientSecret"),
    },
    agentDir: locations.agentDir,
  };
}
