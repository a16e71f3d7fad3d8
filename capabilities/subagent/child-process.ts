import { join } from "node:path";
import { type Context, getCommandLineApiKey, piCommand, spawnTree } from "@cratis/pi";
import { jobDirectoryVariable } from "./child/job-directory.ts";
import type { Child, ChildRequest } from "./child-request.ts";
import { readEvents } from "./events.ts";

const maxStderrLength = 2000;

/** The build puts `child/extension.ts` beside this module. */
const childExtension = join(import.meta.dirname, "subagent-child.js");

/**
 * Starts a Pi process. The settings and the API key go in a file and `prompt` on standard input, because a command line
 * has a length limit and is visible to other users.
 */
export async function spawnChild(
  { cwd, args, env, prompt, provider, settings, directory }: ChildRequest,
  context: Context<unknown>,
): Promise<Child> {
  const key = provider && (await getCommandLineApiKey(context.pi, provider));
  directory.write("settings", { ...settings, ...(key && { apiKey: { provider, key } }) });
  const [program, ...piArgs] = piCommand(context, cwd);
  piArgs.push("--extension", childExtension, ...args, "--no-themes", "--mode", "json", "--print");
  const options = { cwd, env: { ...env, [jobDirectoryVariable]: directory.path }, signal: context.signal };
  const tree = await spawnTree(program, piArgs, options);
  let stderr = "";
  tree.stderr.setEncoding("utf8").on("data", (chunk: string) => {
    // The slice can start inside a surrogate pair.
    stderr = (stderr + chunk).slice(-maxStderrLength).toWellFormed();
  });
  tree.stdin.end(prompt);
  const ended = tree.ended.then(({ code, signal }) =>
    `The child Pi process ended with ${signal ?? `exit code ${code}`} before it answered.\n${stderr}`.trim(),
  );
  return { events: readEvents(tree.stdout), ended, end: tree.end };
}
