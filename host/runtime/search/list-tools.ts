import { messageOf } from "../../base/problems.ts";
import type { HostedTool, ToolCall, ToolGroup } from "../../pi/tool.ts";
import { splitWords } from "./terms.ts";

export interface GroupListing {
  group: ToolGroup;
  tools: HostedTool[];
  /** Why the group could not be listed. */
  failure?: string;
}

export const listGroups = (groups: ToolGroup[], call: ToolCall): Promise<GroupListing[]> =>
  Promise.all(
    groups.map((group) =>
      group.listTools(call).then(
        (tools) => ({ group, tools }),
        (error: unknown) => ({ group, tools: [], failure: messageOf(error) }),
      ),
    ),
  );

/** Returns the groups that `query` names, or all if it names none. Listing another group may start a server. */
export function selectGroups(groups: ToolGroup[], query: string): ToolGroup[] {
  const words = new Set(splitWords(query));
  const namedGroups = groups.filter(({ name }) => splitWords(name).every((word) => words.has(word)));
  return namedGroups.length > 0 ? namedGroups : groups;
}
