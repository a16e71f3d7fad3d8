import type { TestProject } from "@cratis/pi/testing";
import type { PiVersion } from "../../support/pi-versions.ts";
import { SourceServers } from "../../support/source-servers.ts";
import { createBenchProject, isShort } from "./measure.ts";
import { applicationProject } from "./pi-runs.ts";
import { generateMarketplace } from "./plugins.ts";

/** Matches some generated skills, so that the start includes the search for hints. */
export const matchingPrompt = "Apply topic1910 and topic1817 to the service.";

async function runCli(project: TestProject, ...args: string[]): Promise<TestProject> {
  const { code, stderr } = await project.cli(...args);
  if (code !== 0) throw new Error(`cratis-pi ${args[0]} failed: ${stderr}`);
  return project;
}

/** Serves a marketplace of `count` plugins as a Git repository, and returns its URL. */
function serveMarketplace(servers: SourceServers, count: number): string {
  const files = Object.entries(generateMarketplace(count)).map(([path, content]) => [
    path.replace("market/", ""),
    content,
  ]);
  servers.commit(`acme/market${count}`, Object.fromEntries(files));
  return `${servers.url}/acme/market${count}`;
}

export async function createMarketplaceProjects(piVersion: PiVersion): Promise<Record<string, TestProject>> {
  const aiJson = { ...applicationProject[".cratis/ai.json"], plugins: ["./market"] };
  const local = createBenchProject(piVersion, { ".cratis/ai.json": aiJson, ...generateMarketplace(150) });
  const projects = {
    bare: createBenchProject(piVersion, {}, { packages: [] }),
    "0 plugins": createBenchProject(piVersion, applicationProject),
    "150 plugins in a directory, consent": await runCli(local, "trust"),
  };
  const servers = await SourceServers.start();
  try {
    for (const count of isShort ? [150] : [150, 1500]) {
      const url = serveMarketplace(servers, count);
      const addMarketplace = () => runCli(createBenchProject(piVersion, applicationProject), "add", url);
      projects[`${count} pinned plugins, no consent`] = await addMarketplace();
      projects[`${count} pinned plugins, consent`] = await runCli(await addMarketplace(), "trust");
    }
  } finally {
    servers.close();
  }
  return projects;
}
