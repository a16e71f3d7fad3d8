import type { Readable } from "node:stream";
import { ignoreErrors, isRecord, type Message } from "@cratis/pi";

export type AssistantMessage = Extract<Message, { role: "assistant" }>;

/** A line of a child's JSON output, with the fields that are read here. */
export interface ChildEvent {
  type: string;
  message?: Message;
  toolName?: string;
  args?: unknown;
}

/** Splits only at LF. `readline` also splits at U+2028, which JSON does not escape in strings. */
async function* readLines(output: Readable): AsyncGenerator<string> {
  let partialLine = "";
  for await (const chunk of output.setEncoding("utf8") as AsyncIterable<string>) {
    const [first, ...rest] = chunk.split("\n");
    const lines = [partialLine + first, ...rest];
    partialLine = lines.pop() ?? "";
    yield* lines;
  }
  yield partialLine;
}

/** Yields the JSON events in `output`, and skips other lines, which an extension may print. */
export async function* readEvents(output: Readable): AsyncGenerator<ChildEvent> {
  for await (const line of readLines(output)) {
    // Pi emits one `message_update` per token, and each may repeat the whole partial message.
    if (line.startsWith('{"type":"message_update"')) continue;
    const event: unknown = ignoreErrors(() => JSON.parse(line));
    if (isRecord(event) && typeof event.type === "string") yield { ...event, type: event.type };
  }
}

export const getReply = ({ type, message }: ChildEvent): AssistantMessage | undefined =>
  type === "message_end" && message?.role === "assistant" ? message : undefined;

/** Whether `reply` ends the run without a tool call or an error. */
export const isFinalReply = (reply: AssistantMessage | undefined): boolean =>
  reply?.stopReason === "stop" || reply?.stopReason === "length";
