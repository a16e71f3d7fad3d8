import type { ToolCall } from "../session/tool-call.ts";
import { throwClaxError } from "../transport/errors.ts";

export const getSortedTagNames = (tags: { name: string }[] = []): string[] =>
  tags.map(({ name }) => name).sort((a, b) => a.localeCompare(b, "en"));

/** Resolves `namesOrIds` to tag names. Throws `unknown_tag` if one does not exist. */
export async function findTags(call: ToolCall, namesOrIds: string[]): Promise<string[]> {
  const { tags } = await call.request("GET", "/api/tags", { requiredFields: ["tags"] });
  return namesOrIds.map((nameOrId) => {
    const key = nameOrId.trim().toLowerCase();
    const tag = tags.find(({ id, name }) => id === key || name.toLowerCase() === key);
    if (tag) return tag.name;
    const names = JSON.stringify(getSortedTagNames(tags));
    return throwClaxError(
      "unknown_tag",
      `There is no tag ${JSON.stringify(nameOrId)}. Only people make tags, and these exist: ${names}`,
    );
  });
}
