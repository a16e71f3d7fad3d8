// Run by `npm run test:install`: each test installs the package, which is too slow for `npm test`.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { call } from "@cratis/pi/testing";
import { beforeAll, expect, test } from "vitest";
import packageJson from "../../package.json" with { type: "json" };
import { describeOnPiVersions } from "../support/project.ts";
import { expectWorkingInstall, installFiles, startPackageServer } from "./package-server.ts";

let server: Awaited<ReturnType<typeof startPackageServer>>;
beforeAll(async () => {
  server = await startPackageServer();
  return server.close;
});

test("the tarball has what other tools read: the Cratis CLI's declaration, and the agents", () => {
  const declaration = JSON.parse(readFileSync(join(server.unpackedDirectory, "dist", "capabilities.json"), "utf8"));
  expect(declaration).toEqual({ servers: "selected-profiles" });
  expect(packageJson.pi.extensions).toContain("./dist/cratis-mcp.js");
  for (const directory of packageJson.pi.subagents.agents)
    expect(existsSync(join(server.unpackedDirectory, directory, "planner.md"))).toBe(true);
});

describeOnPiVersions("pi install -l", (createProject, piVersion) => {
  async function install(source: string, env = {}) {
    const project = createProject(installFiles, { settings: { packages: [] } });
    const { code, stderr } = await project.exec([...piVersion.options.pi, "install", "-l", source], {
      env: { ...server.npmEnvironment, ...env },
    });
    expect(code, stderr).toBe(0);
    return project;
  }

  test("from a directory gives Pi what ai.json selects", async () => {
    await expectWorkingInstall(await install(server.unpackedDirectory));
  });

  test("from npm gives Pi what ai.json selects", async () => {
    await expectWorkingInstall(await install("npm:@cratis/pi"));
  });

  test("from Git with ignore-scripts blocks tool calls, and says what to run", async () => {
    const project = await install(server.gitUrl, { npm_config_ignore_scripts: "true" });
    const { results, stderr } = await project.run({ script: [call("write", { path: ".env", content: "" })] });
    expect(stderr).toMatch(/@cratis\/pi is not built.*Run "npm run prepare" in .*owner.pi/);
    expect(results[0]).toMatchObject({ isError: true, text: expect.stringContaining("npm run prepare") });
    expect(existsSync(project.path(".env"))).toBe(false);
  });
});
