// A server on the official server library that accepts only the 2026-07-28 revision. As a program, it serves stdio.
import {
  fromJsonSchema,
  inputRequired,
  McpServer,
} from "../../../installs/peers/node_modules/@modelcontextprotocol/server/dist/index.mjs";
import { serveStdio } from "../../../installs/peers/node_modules/@modelcontextprotocol/server/dist/stdio.mjs";

const requestedSchema = {
  type: "object",
  properties: { count: { type: "integer", minimum: 1 }, size: { type: "string", enum: ["small", "large"] } },
  required: ["count", "size"],
};

export function createStatelessServer() {
  const server = new McpServer({ name: "shop", version: "1" }, { instructions: "Order once." });
  const createText = (text) => ({ type: "text", text });
  const inputSchema = fromJsonSchema({
    type: "object",
    properties: { region: { type: "string", "x-mcp-header": "Region" } },
  });
  server.registerTool("locate", { inputSchema }, ({ region }) => ({ content: [createText(`In ${region}.`)] }));
  server.registerTool("order", {}, ({ mcpReq }) => {
    const answer = mcpReq.inputResponses?.details;
    if (answer) return { content: [createText(JSON.stringify(answer))] };
    return inputRequired({
      inputRequests: { details: inputRequired.elicit({ message: "What to order?", requestedSchema }) },
    });
  });
  server.registerResource("stock", "shop://stock", {}, ({ href }) => ({ contents: [{ uri: href, text: "3 left" }] }));
  const argsSchema = fromJsonSchema({ type: "object", properties: { item: { type: "string" } }, required: ["item"] });
  server.registerPrompt("review", { argsSchema }, ({ item }) => ({
    messages: [{ role: "user", content: createText(`Review the ${item}.`) }],
  }));
  return server;
}

if (import.meta.main) serveStdio(createStatelessServer, { legacy: "reject" });
