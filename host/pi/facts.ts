import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { getPiFlagValue, parsePiFlags } from "./argv.ts";
import { getInvocation } from "./invocation.ts";

/** The planning inputs that are available only inside a running Pi. */
export interface PiFacts {
  /** The owner of each tool of Pi or another extension, by tool name. */
  toolOwners: ReadonlyMap<string, string>;
  /** The names given to `--tools`. */
  allowlist: string[];
  /** Whether other extensions' hooks see a call made through `cratis_tools` under its real name. */
  supportsNestedCalls: boolean;
  /** Whether Pi loads the project's `.pi` directory. */
  isProjectTrusted: boolean;
  /** Whether Pi runs with `--no-mcp`. */
  isMcpDisabled?: boolean;
  /** Whether Pi runs with `--no-skills`. */
  areSkillsDisabled?: boolean;
  /** Whether Pi runs with `--no-prompt-templates`. */
  arePromptsDisabled?: boolean;
}

function getToolAllowlist(args: string[]): string[] {
  const names = getPiFlagValue("--tools", args)?.split(",") ?? [];
  return names.map((name) => name.trim().replace(/^\+/, "")).filter(Boolean);
}

/** Call this before registering any tool, or `toolOwners` would include it. */
export function getPiFacts(pi: ExtensionAPI, ctx: Partial<ExtensionContext>): PiFacts {
  const { args } = getInvocation(ctx);
  const flags = new Set(parsePiFlags(args).map(({ name }) => name));
  return {
    toolOwners: new Map(
      pi.getAllTools().map(({ name, sourceInfo }) => [name, sourceInfo.source === "builtin" ? "Pi" : sourceInfo.path]),
    ),
    allowlist: getToolAllowlist(args),
    supportsNestedCalls: "registerMcpServer" in pi,
    isProjectTrusted: ctx.isProjectTrusted?.() ?? true,
    isMcpDisabled: flags.has("--no-mcp"),
    areSkillsDisabled: flags.has("--no-skills"),
    arePromptsDisabled: flags.has("--no-prompt-templates"),
  };
}
