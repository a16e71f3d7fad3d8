import type { Capability } from "../../plugins/capability.ts";
import type { NameClaim } from "../kind.ts";

/** Content replaces the packaged content of its name. Pi allows only letters, digits and hyphens in a skill's name. */
export const claimContentName = ({ kind, plugin, name }: Capability<"skill" | "prompt" | "agent">): NameClaim => ({
  namespace: kind,
  name,
  replaces: () => true,
  qualify: () =>
    kind === "skill" ? `${plugin.toLowerCase().replace(/[^a-z0-9]+/g, "-")}-${name}` : `${plugin}:${name}`,
});
