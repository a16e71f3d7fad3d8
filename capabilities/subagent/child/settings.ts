// Applies an agent's settings inside its session.
import {
  appendToSystemPrompt,
  builtInTools,
  type Notice,
  nameMatcher,
  onNotice,
  setCommandLineApiKey,
} from "@cratis/pi";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { ToolSelection } from "../allowlist.ts";
import registerGitDiff from "./git-diff.ts";
import type { ChildSettings, JobDirectory } from "./job-directory.ts";

const messagePollMs = 100;
const maxNotices = 20;
const searchTools = ["grep", "find", "ls"];

function applyToolSelection(pi: ExtensionAPI, { isAllowlist, requested, denied }: ToolSelection): void {
  const [matchesDenied, isRequested] = [nameMatcher(denied), nameMatcher(requested)];
  // An extension's tool could write or run what a denied built-in tool may not.
  const deniesExtensionTools = !isAllowlist && builtInTools.some(matchesDenied);
  const isDenied = (name: string): boolean =>
    matchesDenied(name) || (deniesExtensionTools && !builtInTools.includes(name) && !isRequested(name));
  // `input` follows every extension's `session_start`, and precedes the system prompt.
  pi.on("input", () => {
    if (isAllowlist || requested.length + denied.length === 0) return;
    const active = pi.getActiveTools();
    // Pi's default tools search through the shell.
    const losesShell = active.some((name) => ["bash", "powershell"].includes(name) && isDenied(name));
    const added = [...requested, ...(losesShell && !isDenied("read") ? searchTools : [])];
    pi.setActiveTools([...new Set([...active, ...added])].filter((name) => !isDenied(name)));
  });
  // A tool can be activated later, or called by another tool.
  pi.on("tool_call", ({ toolName }) =>
    isDenied(toolName) ? { block: true, reason: `This agent's file denies the tool "${toolName}".` } : undefined,
  );
}

function reportMissingTools(pi: ExtensionAPI, { requested }: ToolSelection, directory: JobDirectory): void {
  pi.on("context", () => {
    const names = pi.getAllTools().map(({ name }) => name);
    const missing = requested.filter((pattern) => !names.some(nameMatcher([pattern])));
    directory.write("missing-tools", missing);
  });
}

function reportNotices(pi: ExtensionAPI, directory: JobDirectory): void {
  let notices: Notice[] = [];
  onNotice(pi, (notice) => {
    // The last ones include the result of the end-of-run checks.
    notices = [...notices, notice].slice(-maxNotices);
    directory.write("notices", notices);
  });
}

/** Asks for an answer in the last turn, and aborts the run instead of sending a further request. */
function limitTurns(pi: ExtensionAPI, maxTurns: number): void {
  let turnCount = 0;
  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant" && message.stopReason === "error") turnCount -= 1;
  });
  pi.on("context", ({ messages }, ctx) => {
    turnCount += 1;
    if (turnCount > maxTurns) ctx.abort();
    if (turnCount !== maxTurns) return undefined;
    const content = "This is your last turn. Call no tool; answer now, and say what is left to do.";
    return { messages: [...messages, { role: "user", content, timestamp: Date.now() }] };
  });
}

function forwardSteeringMessages(pi: ExtensionAPI, directory: JobDirectory): void {
  let index = 0;
  let timer: NodeJS.Timeout | undefined;
  pi.on("agent_start", (_event, ctx) => {
    timer ??= setInterval(() => {
      const text = ctx.isIdle() ? undefined : directory.take(`message-${index}`);
      if (text === undefined) return;
      index += 1;
      pi.sendUserMessage(text, { deliverAs: "steer" });
    }, messagePollMs).unref();
  });
  pi.on("session_shutdown", () => clearInterval(timer));
}

export function applyAgentSettings(pi: ExtensionAPI, settings: ChildSettings, directory: JobDirectory): void {
  const { prompt, tools, maxTurns, apiKey } = settings;

  if (apiKey) pi.on("session_start", (_event, ctx) => setCommandLineApiKey(ctx, apiKey.provider, apiKey.key));
  // `--append-system-prompt` would replace `APPEND_SYSTEM.md`.
  pi.on("before_agent_start", (event) => appendToSystemPrompt(event, prompt));
  if (tools.requested.includes("git_diff")) registerGitDiff(pi);
  applyToolSelection(pi, tools);
  if (tools.requested.length > 0) reportMissingTools(pi, tools, directory);
  if (maxTurns) limitTurns(pi, maxTurns);
  reportNotices(pi, directory);
  forwardSteeringMessages(pi, directory);
}
