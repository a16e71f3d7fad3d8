import { isPattern } from "../base/globs.ts";
import type { Problem } from "../base/problems.ts";
import { findNearestMatch } from "../base/suggest.ts";
import { builtInTools } from "../base/tool-names.ts";
import type { Facts } from "./facts.ts";
import type { PlannedCapability } from "./plan.ts";

/** A shorter name, such as "lsp", is one edit from a built-in tool's by chance. */
const minNameLength = 4;

/** A hook may match the tool of an extension that only some users have, so report only a probable misspelling. */
export function findMisspelledTools(decisions: PlannedCapability[], { pi }: Facts): Problem[] {
  const references: { id: string; file: string; name: string }[] = [];
  const knownNames = new Set([...builtInTools, ...(pi?.toolOwners.keys() ?? [])]);
  for (const { capability } of decisions) {
    if (capability.kind === "tool") knownNames.add(capability.name);
    if (capability.kind !== "hook" || capability.origin === "packaged") continue;
    for (const name of capability.match?.tools ?? [])
      references.push({ id: capability.id, file: capability.source, name });
  }
  return references.flatMap(({ id, file, name }): Problem[] => {
    if (name.length < minNameLength || isPattern(name) || knownNames.has(name)) return [];
    const nearest = findNearestMatch(name, knownNames, 1);
    // Matching ignores letter case.
    if (!nearest || nearest.toLowerCase() === name.toLowerCase()) return [];
    const cause = `"match.tools" of ${id} has the unknown tool "${name}", which matches no call.`;
    const fix = `Did you mean "${nearest}"? For the tool of an extension, write "${name}*".`;
    return [{ code: "questionable-setting", file, cause, fix }];
  });
}
