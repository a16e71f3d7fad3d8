import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { call, type TestProject } from "@cratis/pi/testing";
import { spawnSync } from "cross-spawn";
import { extract } from "tar";
import { expect } from "vitest";
import packageJson from "../../package.json" with { type: "json" };
import { runGit } from "../support/git.ts";
import { startLoopbackServer } from "../support/http-server.ts";
import { resolveRepositoryPath } from "../support/project.ts";
import { getListedSkills } from "../support/status.ts";

const tarballName = `cratis-pi-${packageJson.version}.tgz`;

function copyWorkingTree(target: string): void {
  const files = runGit(resolveRepositoryPath("."), "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const file of files.split("\0")) {
    if (file && existsSync(resolveRepositoryPath(file))) cpSync(resolveRepositoryPath(file), join(target, file));
  }
}

/** Serves the working tree on loopback, outside the checkout: as a Git repository, and built, as an npm package. */
export async function startPackageServer() {
  const directory = mkdtempSync(join(tmpdir(), "cratis-served-"));
  const source = join(directory, "source");
  const { origin, close } = await startLoopbackServer(({ url }, response) => {
    const path = decodeURIComponent(new URL(url, origin).pathname);
    const { name, version } = packageJson;
    const versions = { [version]: { ...packageJson, dist: { tarball: `${origin}/${tarballName}` } } };
    if (path === `/${name}`) {
      response.setHeader("content-type", "application/json");
      response.end(JSON.stringify({ name, "dist-tags": { latest: version }, versions }));
    } else if (existsSync(join(directory, path))) response.end(readFileSync(join(directory, path)));
    else response.writeHead(404).end();
  });

  function pushCommit(): void {
    runGit(source, "add", "--all");
    runGit(source, "commit", "--quiet", "--allow-empty", "--message=Snapshot");
    runGit(source, "push", "--quiet", join(directory, "owner/pi.git"), "main");
    runGit(join(directory, "owner/pi.git"), "update-server-info");
  }
  copyWorkingTree(source);
  runGit(source, "init", "--quiet");
  runGit(directory, "init", "--quiet", "--bare", "owner/pi.git");
  pushCommit();

  // Packed from a built copy without scripts: some versions of npm run `prepare` despite --ignore-scripts.
  cpSync(resolveRepositoryPath("dist"), join(source, "dist"), { recursive: true });
  writeFileSync(join(source, "package.json"), JSON.stringify({ ...packageJson, scripts: {} }));
  expect(spawnSync("npm", ["pack", "--pack-destination", directory], { cwd: source }).status).toBe(0);
  runGit(source, "checkout", "package.json");
  await extract({ file: join(directory, tarballName), cwd: directory });

  const isNetworkSetting = ([name]) => /proxy|^NODE_EXTRA_CA|^SSL_|^npm_config_(registry|cafile)/i.test(name);
  return {
    gitUrl: `${origin}/owner/pi.git`,
    unpackedDirectory: join(directory, "package"),
    /** The package's dependencies come from the registry that this machine's npm uses. */
    npmEnvironment: {
      ...Object.fromEntries(Object.entries(process.env).filter(isNetworkSetting)),
      npm_config_userconfig: process.env.npm_config_userconfig ?? join(homedir(), ".npmrc"),
      npm_config_cache: process.env.npm_config_cache ?? join(homedir(), ".npm"),
      npm_config_prefer_offline: "true",
      npm_config_audit: "false",
      "npm_config_@cratis:registry": origin,
    },
    pushCommit,
    close() {
      close();
      rmSync(directory, { recursive: true, force: true });
    },
  };
}

export const installFiles = { ".cratis/ai.json": { profiles: ["cratis/fundamentals"], capabilities: { clax: true } } };

/** Asserts that the installed copy gives the skills, guidance and guards that `installFiles` selects. */
export async function expectWorkingInstall(project: TestProject): Promise<void> {
  const { requests, results, stderr } = await project.run({
    script: [call("write", { path: "A.cs", content: "" }), call("write", { path: ".env", content: "" })],
  });
  expect(getListedSkills(requests[0])).toContain("cratis-fundamentals-concept");
  expect(getListedSkills(requests[0])).not.toContain("cratis-arc-command");
  expect(requests[0].system).not.toContain(resolveRepositoryPath("skills"));
  expect(results[0].text).toContain('<rule id="cratis-path-guidance/csharp">');
  expect(results[1].text).toContain("BLOCKED");
  expect(stderr).toBe("");
}
