import { Pointer } from "typebox/schema";
import type { McpTool } from "../../api/mcp.ts";
import { isRecord } from "../../base/json.ts";
import { truncateText } from "../../base/truncate.ts";

const maxTools = 1000;
const maxSchemaChars = 64 * 1024;
const maxDescriptionChars = 8192;
const maxQuotedNameChars = 66;

/** A `pattern` in another regular expression dialect, or an unresolved `$ref`, would fail validation of every call. */
function isValidKeyword(key: string, value: unknown, schema: object): boolean {
  if (typeof value !== "string") return true;
  try {
    if (key === "pattern") new RegExp(value, "u");
    return key !== "$ref" || !value.startsWith("#/") || Pointer.Get(schema, decodeURI(value.slice(1))) !== undefined;
  } catch {
    return false;
  }
}

function parseTool(listed: unknown): McpTool | undefined {
  if (!isRecord(listed) || typeof listed.name !== "string" || !listed.name) return undefined;
  if (!isRecord(listed.inputSchema) || (listed.inputSchema.type ?? "object") !== "object") return undefined;
  // Some providers reject a schema that has `$schema`, and some reject one without `properties`.
  const { $schema: _dialect, ...schema } = listed.inputSchema;
  const text = JSON.stringify({ ...schema, type: "object", properties: schema.properties ?? {} }, (key, value) => {
    // PHP encodes an empty map as an array.
    if (key === "properties" && Array.isArray(value) && value.length === 0) return {};
    return isValidKeyword(key, value, schema) ? value : undefined;
  });
  const inputSchema = text.length <= maxSchemaChars && JSON.parse(text);
  if (!isRecord(inputSchema.properties)) return undefined;
  return {
    name: listed.name,
    description: typeof listed.description === "string" ? truncateText(listed.description, maxDescriptionChars) : "",
    inputSchema,
    ...(isRecord(listed.annotations) && { annotations: listed.annotations }),
  };
}

/** Returns the valid tools in `listed`, and the quoted names of the invalid ones. */
export function parseToolList(listed: unknown[]): { tools: McpTool[]; skipped: string[] } {
  if (listed.length > maxTools) throw new Error(`the server lists ${listed.length} tools; the limit is ${maxTools}`);
  const tools = new Map<string, McpTool>();
  const skipped: string[] = [];
  for (const entry of listed) {
    const tool = parseTool(entry);
    if (tool && !tools.has(tool.name)) tools.set(tool.name, tool);
    else skipped.push(truncateText(JSON.stringify((isRecord(entry) && entry.name) || ""), maxQuotedNameChars));
  }
  return { tools: [...tools.values()], skipped };
}
