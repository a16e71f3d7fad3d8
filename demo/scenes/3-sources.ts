import { call } from "@cratis/pi/testing";
import { SourceServers } from "../../test/support/source-servers.ts";
import { printCalls, printHeading, printIndented, type Scene } from "../scene.ts";

const tool = {
  kind: "tool",
  id: "owner",
  name: "acme_owner",
  description: "Name the owning team.",
  module: "owner.ts",
};
const rule = { kind: "rule", id: "tone", file: "tone.md" };

export default {
  title: "A team ships one plugin to many repositories",
  async run(createProject) {
    const servers = await SourceServers.start();
    try {
      servers.commit("acme/pi-team", {
        "manifest.json": { name: "acme", version: "1.0.0", capabilities: [tool] },
        "owner.ts": 'export default () => "Platform";',
      });
      const shop = createProject({ ".cratis/ai.json": { profiles: ["cratis/review"] } });
      printHeading("`cratis-pi add` downloads and pins a Git source, here from a server on loopback:");
      printIndented((await shop.cli("add", `${servers.url}/acme/pi-team@main`)).stdout);

      const committed = [".cratis/ai.json", ".cratis/ai.lock.json"].map((path) => [path, shop.read(path)]);
      const clone = createProject(Object.fromEntries(committed));
      printHeading("A teammate who clones the repository is told what is missing:");
      printIndented((await clone.run()).stderr.replace(clone.root, "."));
      printHeading("After `cratis-pi install` and `cratis-pi trust`:");
      for (const command of ["install", "trust"]) await clone.cli(command);
      printCalls(await clone.run({ script: [call("acme_owner", {})] }));

      servers.commit("acme/pi-team", {
        "manifest.json": { name: "acme", version: "1.1.0", capabilities: [tool, rule] },
        "owner.ts": 'export default () => "Payments";',
        "tone.md": "Be brief.",
      });
      printHeading("`cratis-pi update` moves the pin, and changed code needs consent again:");
      printIndented((await clone.cli("update")).stdout);
    } finally {
      servers.close();
    }
  },
} satisfies Scene;
