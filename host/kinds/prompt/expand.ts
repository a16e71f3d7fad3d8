import { randomUUID } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { text as readStream } from "node:stream/consumers";
import { isDeepStrictEqual } from "node:util";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { toPrintable } from "../../base/format.ts";
import { getOptionalList } from "../../base/front-matter.ts";
import { readMarkdown } from "../../base/markdown.ts";
import { isInside, realPath } from "../../base/paths.ts";
import { ignoreErrors, messageOf } from "../../base/problems.ts";
import { limitText } from "../../base/size-limit.ts";
import { readText } from "../../base/text.ts";
import { readTomlPrompt } from "../../base/toml-prompt.ts";
import { createTextResult, getResultText, type ToolCall } from "../../pi/tool.ts";
import type { PlannedCapability } from "../../plan/plan.ts";
import { findBash } from "../../process/find-bash.ts";
import { spawnTree } from "../../process/process-tree.ts";
import { confineMarkdownFile } from "../../runtime/markdown-body.ts";
import { resolvePlaceholder } from "../../runtime/markdown-placeholders.ts";
import { callWithHooks } from "../../runtime/toolbox/hooked-call.ts";
import type { Activation } from "../kind.ts";
import type { Invocation } from "./arguments.ts";
import { renderTemplate } from "./render.ts";
import { listShellCommands } from "./template.ts";

const shellTimeoutMs = 120_000;

async function runShell(command: string, cwd: string, sessionSignal: AbortSignal): Promise<string> {
  const signal = AbortSignal.any([sessionSignal, AbortSignal.timeout(shellTimeoutMs)]);
  const bash = findBash();
  if (!bash) throw new Error("Git Bash was not found; install it, or set CLAUDE_CODE_GIT_BASH_PATH.");
  const shell = await spawnTree(bash, ["-c", command], { cwd, signal });
  shell.stdin.end();
  const [{ code }, ...outputs] = await Promise.all([shell.ended, readStream(shell.stdout), readStream(shell.stderr)]);
  const status = signal.aborted
    ? "[The command timed out]"
    : code === 0
      ? ""
      : `[The command exited with code ${code}]`;
  return [outputs.join("").trimEnd(), status].filter(Boolean).join("\n");
}

const readFileOrDirectory = (path: string): string =>
  statSync(path).isDirectory() ? readdirSync(path).join("\n") : readText(path).trimEnd();

/** Reads the prompt's file, and returns the message for `invocation`. Throws if a guard blocks a shell command. */
export async function expandPrompt(
  planned: PlannedCapability<"prompt">,
  invocation: Invocation,
  ctx: ExtensionContext,
  { runtime }: Activation,
): Promise<string> {
  const { capability } = planned;
  const { syntax } = capability;
  const { config } = runtime.workspace;
  const { signal } = runtime.lifetime;
  const file = confineMarkdownFile(capability, config);
  const markdown = /\.toml$/i.test(capability.file) ? readTomlPrompt(file) : readMarkdown(file);
  if (!isDeepStrictEqual(listShellCommands(markdown.body, syntax), capability.shellCommands)) {
    throw new Error(`The shell commands in ${capability.file} have changed. Run /reload.`);
  }
  if (capability.shellCommands.length > 0) runtime.modules.assertConsent(planned);

  /** The hooks see a call of Pi's tool `name`, so they can block it, rewrite its input and redact its output. */
  const runAsTool = async (name: string, key: string, value: string, run: (value: string) => Promise<string>) => {
    const tool = {
      name,
      description: "",
      parameters: { type: "object" as const },
      run: async (input: Record<string, unknown>) => createTextResult(await run(String(input[key]))),
    };
    const call = { id: randomUUID(), signal, progress: () => undefined, ctx: ctx as ToolCall["ctx"] };
    const result = await callWithHooks(tool, { [key]: value }, call, runtime.toolHooks);
    if (result.isError) throw new Error(getResultText(result));
    return limitText(getResultText(result));
  };

  const argumentNames = syntax === "claude-code" ? (getOptionalList(markdown, "arguments") ?? []) : [];
  const template = { body: markdown.body, syntax, argumentNames: argumentNames.flatMap((name) => name.split(/\s+/)) };
  return renderTemplate(template, invocation, {
    resolvePlaceholder: (reference) => resolvePlaceholder(reference, planned, config),
    runShell: (command) => runAsTool("bash", "command", command, (final) => runShell(final, config.cwd, signal)),
    async readPath(mention) {
      const path = resolve(config.cwd, mention);
      // A prompt without shell commands needs no consent, so it must not reach the user's other files.
      const containsPath = (root: string): boolean => isInside(realPath(root), realPath(path));
      if (!ignoreErrors(() => statSync(path) && [config.repositoryRoot, capability.directory].some(containsPath))) {
        return undefined;
      }
      return runAsTool("read", "path", path, async (final) => readFileOrDirectory(final)).catch((error: unknown) => {
        const [cause] = messageOf(error).split("\n");
        if (ctx.hasUI)
          ctx.ui.notify(toPrintable(`/${invocation.name} did not include ${mention}: ${cause}`), "warning");
        return `[Not included: ${messageOf(error)}]`;
      });
    },
  });
}
