import { call } from "@cratis/pi/testing";
import { resolvePeerPath } from "../../test/support/pi-versions.ts";
import { printCalls, printHeading, type Scene } from "../scene.ts";

const everything = {
  kind: "mcp-server",
  id: "everything",
  description: "The MCP project's reference server",
  command: "node",
  args: [resolvePeerPath("@modelcontextprotocol/server-everything/dist/index.js")],
};
const warehouse = { kind: "mcp-server", id: "warehouse", description: "Not installed", command: "warehouse-mcp" };

export default {
  title: "MCP servers start when they are needed",
  async run(createProject) {
    const shop = createProject({ ".cratis/ai.json": {} });
    const declareServers = (...capabilities: object[]): void =>
      shop.write({ "cratis/capabilities/mine/manifest.json": { name: "mine", capabilities } }, shop.agentDir);
    declareServers(everything, warehouse);
    printHeading(
      "A plugin declares two servers. One is missing, and the model still finds and calls the other's tool:",
    );
    const pi = await shop.run({
      script: [
        call("cratis_tools", { search: "everything sum" }),
        call("cratis_tools", { call: "warehouse_stock" }),
        call("cratis_tools", { call: "everything_get_sum", arguments: { a: 2, b: 3 } }),
      ],
    });
    printCalls(pi, 4);

    declareServers({ ...everything, exposure: "direct" });
    const [direct] = (await shop.run()).requests;
    const count = direct?.tools.filter(({ name }) => name.startsWith("everything_")).length;
    printHeading(
      `Each request had ${pi.requests[0]?.chars} characters of prompt and tools. With "exposure": "direct", which declares all ${count} tools by name, it has ${direct?.chars}.`,
    );
  },
} satisfies Scene;
