import { hashSha256 } from "../../base/hash.ts";
import { listActiveCapabilities } from "../../plan/queries.ts";
import { toolboxName } from "../../plan/toolbox-declaration.ts";
import type { ServerHost } from "./registry.ts";

const maxLength = 64;
const hashLength = 8;

/** Matches the names that server `id` may not use. For example, "db_admin_list" is reserved for a server "db_admin". */
export function createReservedNameMatcher(id: string, { runtime, toolbox }: ServerHost): (name: string) => boolean {
  const { plan } = runtime.workspace;
  const tools = listActiveCapabilities(plan, "tool").map(({ name }) => name);
  const names = new Set([toolboxName, ...(toolbox?.facts.toolOwners.keys() ?? []), ...tools]);
  const serversWithLongerIds = listActiveCapabilities(plan, "mcp-server").filter(
    ({ localId }) => localId.length > id.length,
  );
  return (name) => names.has(name) || serversWithLongerIds.some(({ localId }) => name.startsWith(`${localId}_`));
}

/**
 * Pairs each of `tools` with a name that providers accept: `<id>_<tool>`, with each non-word character replaced by an
 * underscore. A name that is too long, ambiguous or reserved gets a hash suffix.
 */
export function assignToolNames<Tool extends { name: string }>(
  id: string,
  tools: Tool[],
  isReserved: (name: string) => boolean,
): [string, Tool][] {
  const getSanitizedName = ({ name }: Tool): string => `${id}_${name.replace(/\W/g, "_")}`;
  const getHashedName = (tool: Tool): string =>
    `${getSanitizedName(tool).slice(0, maxLength - hashLength - 1)}_${hashSha256(JSON.stringify([id, tool.name])).slice(0, hashLength)}`;
  const nameCounts = new Map<string, number>();
  for (const name of tools.map(getSanitizedName)) nameCounts.set(name, (nameCounts.get(name) ?? 0) + 1);
  return tools.map((tool) => {
    const name = getSanitizedName(tool);
    // If "a-b" and "a_b" collide, the unmodified name has no suffix, regardless of their order.
    const isUnambiguous = nameCounts.get(name) === 1 || name === `${id}_${tool.name}`;
    return [isUnambiguous && name.length <= maxLength && !isReserved(name) ? name : getHashedName(tool), tool];
  });
}
