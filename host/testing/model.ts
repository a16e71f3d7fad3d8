import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readBody } from "node:stream/consumers";

export interface ScriptedCall {
  tool: string;
  args: object;
}

/** One model response: text, a tool call, or several parallel tool calls. */
export type Turn = string | ScriptedCall | ScriptedCall[];

/** Turns in order, after which the model says "Done."; or a function that answers every request. */
export type Script =
  (Turn | ((request: ModelRequest) => Turn | Promise<Turn>))[] | ((request: ModelRequest) => Turn | Promise<Turn>);

/** A request that Pi sent to the model. */
export interface ModelRequest {
  system: string;
  tools: { name: string; description: string; parameters: object }[];
  /** The messages without the system prompt. `role` is "user", "assistant" or "tool". */
  messages: { role: string; text: string; images: number }[];
  /** The length of the system prompt and the tool list. */
  chars: number;
  /** `performance.now()` on arrival. */
  at: number;
}

export interface ScriptedModel {
  url: string;
  requests: ModelRequest[];
  close(): void;
}

export const call = (tool: string, args: object = {}): ScriptedCall => ({ tool, args });

interface WireRequest {
  messages: { role: string; content: string | { type: string; text?: string }[] | null }[];
  tools?: { function: ModelRequest["tools"][number] }[];
}

function parseRequest(body: string, at: number): ModelRequest {
  const wireRequest = JSON.parse(body) as WireRequest;
  const messages = wireRequest.messages.map(({ role, content }) => {
    const parts = typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
    const text = parts.flatMap((part) => part.text ?? []).join("\n");
    return { role, text, images: parts.filter(({ type }) => type === "image_url").length };
  });
  const isSystem = ({ role }: { role: string }): boolean => role === "system" || role === "developer";
  const system = messages
    .filter(isSystem)
    .map(({ text }) => text)
    .join("\n");
  const tools = (wireRequest.tools ?? []).map((tool) => tool.function);
  const chars = system.length + JSON.stringify(wireRequest.tools ?? []).length;
  return { system, tools, messages: messages.filter((message) => !isSystem(message)), chars, at };
}

function sendTurn(response: ServerResponse, turn: Turn): void {
  const calls = typeof turn === "string" ? [] : [turn].flat();
  const tool_calls = calls.map(({ tool, args }, index) => ({
    index,
    id: `call_${crypto.randomUUID().slice(0, 8)}`,
    type: "function",
    function: { name: tool, arguments: JSON.stringify(args) },
  }));
  const delta = { role: "assistant", ...(typeof turn === "string" ? { content: turn } : { tool_calls }) };
  const choices = [{ index: 0, delta, finish_reason: calls.length > 0 ? "tool_calls" : "stop" }];
  const usage = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 };
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(`data: ${JSON.stringify({ id: "scripted", choices, usage })}\n\ndata: [DONE]\n\n`);
}

/** An OpenAI-compatible endpoint on loopback that follows a script. */
export async function startModel(script: Script): Promise<ScriptedModel> {
  const requests: ModelRequest[] = [];
  // A Pi that is busy for longer than an idle timeout would miss the close, and fail its next request on that connection.
  const server = createServer({ keepAliveTimeout: 0 }, async (incoming, response) => {
    const at = performance.now();
    try {
      const request = parseRequest(await readBody(incoming), at);
      const step = Array.isArray(script) ? (script[requests.length] ?? "Done.") : script;
      requests.push(request);
      sendTurn(response, typeof step === "function" ? await step(request) : step);
    } catch (error) {
      response.writeHead(400).end(`The model script failed: ${error}`);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    close: () => server.close().closeAllConnections(),
  };
}
