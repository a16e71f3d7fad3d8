import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Files } from "@cratis/pi/testing";
import { onTestFinished, vi } from "vitest";
import { createTestProject } from "../../../support/project.ts";
import { SourceServers } from "../../../support/source-servers.ts";
import { loadTestWorkspace } from "../../../support/workspace.ts";

export async function startSourceServers() {
  const servers = await SourceServers.start();
  onTestFinished(() => servers.close());
  return servers;
}

/** The files of a plugin with one rule and one tool. */
export const createPlugin = (name: string, text = "One.", head: object = {}): Files => ({
  "manifest.json": {
    name,
    ...head,
    capabilities: [
      { kind: "rule", id: "tone", file: "./tone.md" },
      { kind: "tool", id: "echo", name: `${name}_echo`, description: "Echo.", module: "./echo.ts" },
    ],
  },
  "tone.md": text,
  "echo.ts": `export default () => "echo";`,
});

/** A user with their own home directory, whose commands run in this process and use only `servers`. */
export function createUser(servers: SourceServers, files: Files = {}) {
  const project = createTestProject(
    { ".cratis/ai.json": { profiles: ["cratis/review"] }, ...files },
    { env: { npm_config_registry: servers.url } },
  );
  const load = (options = {}) => {
    for (const name of Object.keys(process.env)) if (/^npm_config_|_proxy$/i.test(name)) vi.stubEnv(name, undefined);
    for (const name of ["HOME", "USERPROFILE", "npm_config_registry"]) vi.stubEnv(name, project.env[name]);
    vi.stubEnv("npm_config_cache", join(project.home, "npm-cache"));
    return loadTestWorkspace(project, options);
  };
  const store = join(project.agentDir, "cratis/store");
  const listDirectory = (path: string) => (existsSync(path) ? readdirSync(path) : []);
  return {
    project,
    load,
    /** Resolves to the command's text, with the prefix `FAILED` if it failed or threw. */
    run: async (...args: string[]) =>
      (await load()).runCommand(...args).then(
        ({ text, failed }) => (failed ? `FAILED ${text}` : text),
        (error) => `FAILED ${error.message}`,
      ),
    readLock: () => JSON.parse(project.read(".cratis/ai.lock.json")).sources,
    readList: () => JSON.parse(project.read(".cratis/ai.json")).plugins,
    /** Returns the complete and the partial downloads. */
    listStore: () => [
      ...listDirectory(store).filter((name) => !name.startsWith(".")),
      ...listDirectory(join(store, ".partial")),
    ],
    /** Returns another user, with a copy of the committed files. */
    clone: () =>
      createUser(
        servers,
        Object.fromEntries([".cratis/ai.json", ".cratis/ai.lock.json"].map((path) => [path, project.read(path)])),
      ),
  };
}
