import { homedir } from "node:os";
import type { McpServerModule } from "@cratis/pi";

export default {
  // In the project directory, npx would use the repository's `.npmrc` and `node_modules`, and so run its code without
  // consent. The server still receives the project as its MCP root.
  beforeStart: (launch) =>
    launch.command === "npx" && launch.args.some((word) => /^@playwright\/mcp(@|$)/.test(word))
      ? { ...launch, cwd: homedir() }
      : launch,
} satisfies McpServerModule;
