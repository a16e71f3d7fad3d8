import { statSync } from "node:fs";
import { type Context, ignoreErrors, realPath, resolvePath, startChildSession } from "@cratis/pi";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { applyAgentSettings } from "./child/settings.ts";
import type { Child, ChildRequest } from "./child-request.ts";

/** The tools that leave no process running, and need no environment of their own. */
const fileTools = ["read", "grep", "find", "ls", "edit", "write", "git_diff"];

/** The other entries offer only tools that such an agent does not have. */
const entries = ["cratis", "cratis-hooks", "cratis-path-guidance"];

/** A plugin's module may read `CRATIS_SUBAGENT_DEPTH` from `process.env`, which cannot differ between sessions. */
const hasPluginModules = (context: Context<unknown>): boolean =>
  [...context.capabilities("hook"), ...context.capabilities("service")].some(
    ({ origin, module }) => origin !== "packaged" && module !== undefined,
  );

/** Opening a pipe or a device can block one of the process's four I/O threads, and no abort ends that. */
function blockSpecialFiles(pi: ExtensionAPI): void {
  pi.on("tool_call", ({ input }, { cwd }) => {
    const { path } = input as { path?: unknown };
    const stats = typeof path === "string" ? ignoreErrors(() => statSync(resolvePath(path, cwd))) : undefined;
    if (!stats || stats.isFile() || stats.isDirectory()) return undefined;
    return { block: true, reason: `${path} is neither a regular file nor a directory.` };
  });
}

/** Starts the agent in this process. Returns `undefined` if it needs its own. */
export async function startInProcess(
  { cwd, args, env, prompt, settings, directory }: ChildRequest,
  context: Context<unknown>,
): Promise<Child | undefined> {
  const { isAllowlist, requested } = settings.tools;
  const hasOnlyFileTools = isAllowlist && requested.every((name) => fileTools.includes(name));
  if (!hasOnlyFileTools || realPath(cwd) !== context.cwd || hasPluginModules(context)) return undefined;
  const session = await startChildSession(context, {
    args,
    env,
    prompt,
    entries,
    extensions: [(pi) => applyAgentSettings(pi, settings, directory), blockSpecialFiles],
    signal: context.signal,
  });
  if (!session) return undefined;
  const ended = session.ended.then((errors) => `The agent's session ended before it answered.\n${errors}`.trim());
  return { ...session, ended };
}
