import { appendFileSync, existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type McpServerName, toClaudeToolNames } from "../../../base/claude-tools.ts";
import { createOutputDirectory } from "../../../base/temporary-files.ts";
import type { Message } from "../../../pi/adapter.ts";
import { getResultText } from "../../../pi/tool.ts";
import { toClaudeCalls } from "./tool-calls.ts";

/** Returns `message` in the form of Anthropic's Messages API, or `undefined` if it is not part of the dialogue. */
function toClaudeMessage(message: Message, servers: McpServerName[], cwd: string) {
  if (message.role === "user") {
    const { content } = message;
    return { role: "user", content: typeof content === "string" ? content : getResultText({ content }) };
  }
  if (message.role === "toolResult") {
    const { toolCallId: tool_use_id, isError: is_error } = message;
    return { role: "user", content: [{ type: "tool_result", tool_use_id, content: getResultText(message), is_error }] };
  }
  if (message.role !== "assistant") return undefined;
  const content = message.content.flatMap((part): object[] => {
    if (part.type !== "toolCall") return part.type === "text" ? [{ type: "text", text: part.text }] : [];
    const [name] = toClaudeToolNames(part.name, servers);
    const calls = toClaudeCalls({ toolName: part.name, input: part.arguments }, cwd);
    return calls.map(({ input }) => ({ type: "tool_use", id: part.id, name, input }));
  });
  return { role: "assistant", model: message.model, content };
}

/** A private temporary file with the session's current branch, as Claude Code's JSON Lines. */
export class Transcript {
  #directory: string | undefined;
  #lastEntryId: string | undefined;

  /** Appends the messages that are new since the last call, and returns the file's path. */
  update({ sessionManager, cwd }: ExtensionContext, servers: McpServerName[]): string {
    // The directory can expire during a long session.
    if (!this.#directory || !existsSync(this.#directory)) {
      this.#directory = createOutputDirectory();
      this.#lastEntryId = undefined;
    }
    const file = join(this.#directory, "transcript.jsonl");
    const sessionId = sessionManager.getSessionId();
    const branch = sessionManager.getBranch();
    const writtenCount = branch.findLastIndex(({ id }) => id === this.#lastEntryId) + 1;
    const lines = branch.slice(writtenCount).flatMap((entry) => {
      const message = entry.type === "message" && toClaudeMessage(entry.message, servers, cwd);
      if (!message) return [];
      const { id: uuid, parentId: parentUuid, timestamp } = entry;
      return `${JSON.stringify({ type: message.role, message, uuid, parentUuid, timestamp, sessionId, cwd })}\n`;
    });
    // On another branch, the last entry is not found and the file starts again.
    (writtenCount > 0 ? appendFileSync : writeFileSync)(file, lines.join(""));
    this.#lastEntryId = branch.at(-1)?.id;
    return file;
  }

  remove(): void {
    if (this.#directory) rmSync(this.#directory, { recursive: true, force: true });
  }
}
