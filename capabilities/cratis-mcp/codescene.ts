import type { McpServerModule } from "@cratis/pi";

export default {
  // Only CodeScene's own program receives the token. An on-premises token is valid only with its instance's URL.
  beforeStart(launch) {
    const { CS_ACCESS_TOKEN, CS_ONPREM_URL } = process.env;
    return launch.command === "cs-mcp" ? { ...launch, env: { CS_ACCESS_TOKEN, CS_ONPREM_URL, ...launch.env } } : launch;
  },
} satisfies McpServerModule;
