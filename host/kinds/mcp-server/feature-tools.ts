// A server's resources and prompts reach the model as two tools, which cost no context while they are on demand.
import type { CallToolResult, Client, RequestOptions, ServerCapabilities } from "@modelcontextprotocol/client";
import type { McpTool } from "../../api/mcp.ts";

type Feature = "resources" | "prompts";

export interface ListedTool extends McpTool {
  /** Set if the host implements the tool with this feature of the server. */
  feature?: Feature;
}

const featureTools: Record<Feature, McpTool> = {
  resources: {
    name: "read_resource",
    description: 'Reads one of the server\'s resources. Without "uri", lists its resources and URI templates.',
    inputSchema: { type: "object", properties: { uri: { type: "string" } } },
  },
  prompts: {
    name: "get_prompt",
    description: 'Returns one of the server\'s prompts. Without "name", lists its prompts and their arguments.',
    inputSchema: {
      type: "object",
      properties: { name: { type: "string" }, arguments: { type: "object", additionalProperties: { type: "string" } } },
    },
  },
};

/** Returns a tool for each feature in `capabilities`, with a name that none of `serverTools` has. */
export const listFeatureTools = (capabilities: ServerCapabilities, serverTools: McpTool[]): ListedTool[] =>
  (["resources", "prompts"] as const)
    .filter((feature) => capabilities[feature])
    .map((feature) => {
      let { name } = featureTools[feature];
      while (serverTools.some((tool) => tool.name === name)) name = `mcp_${name}`;
      return { ...featureTools[feature], name, annotations: { readOnlyHint: true }, feature };
    });

const createListResult = (rows: (string | undefined)[][], emptyText: string): CallToolResult => ({
  content: [{ type: "text", text: rows.map((row) => row.filter(Boolean).join(": ")).join("\n") || emptyText }],
});

const methodNotFoundCode = -32601;

async function listResources(client: Client, options: RequestOptions): Promise<CallToolResult> {
  const { resources } = await client.listResources(undefined, options);
  const { resourceTemplates } = await client
    .listResourceTemplates(undefined, options)
    .catch((error) => (error.code === methodNotFoundCode ? { resourceTemplates: [] } : Promise.reject(error)));
  const rows = [
    ...resources.map(({ uri, name, description }) => [uri, name, description]),
    ...resourceTemplates.map(({ uriTemplate, name, description }) => [uriTemplate, name, description]),
  ];
  return createListResult(rows, "The server has no resources.");
}

async function listPrompts(client: Client, options: RequestOptions): Promise<CallToolResult> {
  const { prompts } = await client.listPrompts(undefined, options);
  const rows = prompts.map(({ name, description, arguments: parameters = [] }) => [
    `${name}(${parameters.map((parameter) => parameter.name + (parameter.required ? "" : "?")).join(", ")})`,
    description,
  ]);
  return createListResult(rows, "The server has no prompts.");
}

export async function callFeatureTool(
  client: Client,
  feature: Feature,
  args: { uri?: string; name?: string; arguments?: Record<string, string> },
  options: RequestOptions,
): Promise<CallToolResult> {
  if (feature === "resources") {
    if (!args.uri) return listResources(client, options);
    const { contents } = await client.readResource({ uri: args.uri }, options);
    return { content: contents.map((resource) => ({ type: "resource", resource })) };
  }
  if (!args.name) return listPrompts(client, options);
  const { messages } = await client.getPrompt({ name: args.name, arguments: args.arguments ?? {} }, options);
  const hasSeveralRoles = messages.some(({ role }) => role !== "user");
  return {
    content: messages.flatMap(({ role, content }) =>
      hasSeveralRoles ? [{ type: "text", text: `[${role}]` }, content] : [content],
    ),
  };
}
