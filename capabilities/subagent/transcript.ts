import { existsSync } from "node:fs";
import { open } from "node:fs/promises";
import { type Message, toPrintable } from "@cratis/pi";
import { readEvents } from "./events.ts";

export function getMessageText(message: Message): string {
  const content = "content" in message ? message.content : "";
  if (typeof content === "string") return content;
  return content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
}

function formatMessage(message: Message): string[] {
  const label = message.role === "toolResult" ? `${message.toolName} result` : message.role;
  const text = getMessageText(message);
  const calls = message.role === "assistant" ? message.content.filter((part) => part.type === "toolCall") : [];
  return [
    ...(text && message.role !== "system" ? [`[${label}] ${text}`] : []),
    ...calls.map((call) => `[${call.name}] ${JSON.stringify(call.arguments)}`),
  ];
}

/** Formats the messages in a child's session file, which Pi creates after the first reply. */
export async function readTranscript(file: string): Promise<string> {
  if (!existsSync(file))
    throw new Error(`There is no transcript in ${file}. Pi writes it after the agent's first reply.`);
  const sections: string[] = [];
  for await (const { message } of readEvents((await open(file)).createReadStream())) {
    if (message) sections.push(...formatMessage(message));
  }
  return toPrintable(sections.join("\n\n"));
}
