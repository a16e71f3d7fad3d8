import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { resolvePackagePath } from "../base/package-root.ts";
import { realPath } from "../base/paths.ts";
import { getTrustFlags } from "./adapter.ts";
import { parsePiFlags } from "./argv.ts";

const inheritedSwitches = ["--no-context-files", "--no-extensions", "--no-mcp", "--no-skills", "--offline"];

/** Returns this Pi's flags that select its extensions, and exclude tools or content. */
export const getInheritedFlags = (): string[] =>
  parsePiFlags().flatMap(({ name, value }) => {
    if (value === undefined) return inheritedSwitches.includes(name) ? name : [];
    if (name === "--extension") return [name, existsSync(value) ? resolve(value) : value];
    return name === "--exclude-tools" ? [name, value] : [];
  });

/** The script of a Bun executable is in a virtual file system. */
const isStandalone = (): boolean => /^(\/\$bunfs|B:[\\/]~BUN)/.test(process.argv[1] ?? "");

/** Returns Pi's `cli.js` if this process runs it. Any other script is a program that embeds Pi. */
export function findPiScript(): string | undefined {
  const script = isStandalone() ? "" : realPath(process.argv[1] ?? "");
  return /coding-agent[\\/].*\bcli\.js$/.test(script) ? script : undefined;
}

function getCurrentPiCommand(): [string, ...string[]] {
  if (isStandalone()) return [process.execPath, ...getInheritedFlags()];
  // A program that embeds Pi must not be started again.
  const script = findPiScript();
  return script ? [process.execPath, script, ...getInheritedFlags()] : ["pi"];
}

/**
 * Returns the program and leading arguments that start a child Pi in `cwd` with this Pi's flags. The child always loads
 * this package, so the guards apply to it too.
 */
export function piCommand(context: { pi: ExtensionContext; cwd: string }, cwd: string): [string, ...string[]] {
  const trust = getTrustFlags(context.pi, realPath(cwd) === context.cwd);
  return [...getCurrentPiCommand(), "--extension", resolve(resolvePackagePath("")), ...trust];
}
