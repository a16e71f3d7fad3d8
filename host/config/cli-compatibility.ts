import type { Problem } from "../base/problems.ts";
import type { AiJsonFile } from "./ai-json.ts";

/** Warns of settings under `mcpServers` that this package accepts, but for which the Cratis CLI rejects `ai.json`. */
export function checkCliCompatibility(source: AiJsonFile | undefined): Problem[] {
  if (!source) return [];
  const createWarning = (id: string, key: string, subject: string, fix: string): Problem => ({
    ...source.at(["mcpServers", id, key]),
    code: "questionable-setting",
    cause: `The Cratis CLI rejects ${subject}, so "cratis ai" and the Screenplay server fail with this file.`,
    fix,
  });
  return Object.entries(source.value.mcpServers ?? {}).flatMap(([id, { eager, root }]) => {
    const replacement = eager ? `, and set "exposure": "direct" for the server under "capabilities"` : "";
    return [
      ...(eager === undefined
        ? []
        : [createWarning(id, "eager", `"mcpServers.${id}.eager"`, `Remove it${replacement}.`)]),
      ...(root === null ? [createWarning(id, "root", `null as "mcpServers.${id}.root"`, "Remove the key.")] : []),
    ];
  });
}
