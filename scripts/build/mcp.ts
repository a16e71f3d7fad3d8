import type { Plugin } from "rolldown";

const shims = "@modelcontextprotocol/client/_shims";

/** The MCP client brings Ajv, a third of its size, for checks that only the methods we do not call would make. */
export const stubAjv: Plugin = {
  name: "without-ajv",
  resolveId: (id) => (id === shims ? `\0${shims}` : null),
  load: (id) =>
    id === `\0${shims}` ? "export const CORS_IS_POSSIBLE = false; export class DefaultJsonSchemaValidator {}" : null,
};

/** Tells the Cratis CLI, from beside the `cratis-mcp` extension, that it serves every server that a profile selects. */
export const mcpDeclaration: Plugin = {
  name: "mcp-declaration",
  generateBundle() {
    const source = `${JSON.stringify({ servers: "selected-profiles" }, null, 2)}\n`;
    this.emitFile({ type: "asset", fileName: "capabilities.json", source });
  },
};
