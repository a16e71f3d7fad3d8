// Run by `npm run test:install`: each test builds the package twice, which is too slow for `npm test`.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { call } from "@cratis/pi/testing";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { runGit } from "../support/git.ts";
import { callOnDemand } from "../support/on-demand.ts";
import { createTestProject, describeOnPiVersions, pi1 } from "../support/project.ts";
import { expectWorkingInstall, installFiles, startPackageServer } from "./package-server.ts";

let server: Awaited<ReturnType<typeof startPackageServer>>;
beforeAll(async () => {
  server = await startPackageServer();
  return server.close;
});

const options = { settings: { packages: [] }, env: { CRATIS_PI_CLAX_PORT: "0" } };
const clonePath = ".pi/git/127.0.0.1/owner/pi";

async function runToSuccess(project, argv: string[], { cwd = ".", env = {} } = {}): Promise<void> {
  const { code, stderr } = await project.exec(argv, { cwd, env: { ...server.npmEnvironment, ...env }, timeoutMs: 0 });
  expect(code, stderr).toBe(0);
}

describeOnPiVersions("a Git install", (createProject, piVersion) => {
  test("builds itself, and `pi update` keeps a running Clax server's pages", async () => {
    const project = createProject(installFiles, options);
    await runToSuccess(project, [...piVersion.options.pi, "install", "-l", server.gitUrl]);
    await expectWorkingInstall(project);
    expect(existsSync(project.path(`${clonePath}/node_modules/rolldown`))).toBe(false);

    onTestFinished(async () => void (await project.cli("clax", "stop")));
    const before = await project.run({
      script: [call("clax_publish", { html: "<title>A</title><p>First draft</p>" })],
    });
    const { artifact_id: id } = JSON.parse(before.results[0].text);
    const installedCommit = runGit(project.path(clonePath), "rev-parse", "HEAD");
    server.pushCommit();
    await runToSuccess(
      project,
      [...piVersion.options.pi, "update", server.gitUrl, ...(piVersion === pi1 ? ["--approve"] : [])],
      { env: { PI_OFFLINE: undefined } },
    );
    expect(runGit(project.path(clonePath), "rev-parse", "HEAD")).not.toBe(installedCommit);

    const after = await project.run({ script: [callOnDemand("clax_read", { url_or_id: id })] });
    expect(after.results[0].text).toContain("First draft");
    const { port } = JSON.parse(readFileSync(join(project.home, ".clax/embedded/server.json"), "utf8"));
    expect((await fetch(`http://localhost:${port}/_clax/viewer.js`)).status).toBe(200);
  });
});

test("the command that an unbuilt install names builds it, also with ignore-scripts", async () => {
  const project = createTestProject(installFiles, options);
  const env = { npm_config_ignore_scripts: "true" };
  await runToSuccess(project, [...pi1.options.pi, "install", "-l", server.gitUrl], { env });
  await runToSuccess(project, ["npm", "run", "prepare"], { cwd: clonePath, env });
  await expectWorkingInstall(project);
});
