import { expect, test } from "vitest";
import { runGit } from "../../support/git.ts";
import { createTestProject } from "../../support/project.ts";
import { loadTestWorkspace } from "../../support/workspace.ts";
import { generatedSource } from "./support.ts";

test("the write guard decides alike in each worktree of a project below its repository's root", async () => {
  const aiJson = {
    allowDependencyManifestWrites: true,
    capabilities: { "cratis-hooks/write-guard": { allowPaths: ["fixtures/**"] } },
  };
  const project = createTestProject({ "app/.cratis/ai.json": aiJson, "app/Proxy.ts": generatedSource });
  runGit(project.root, "init");
  runGit(project.root, "add", ".");
  runGit(project.root, "commit", "-m", "Add the project");
  for (const path of ["app/.worktrees/w", "../sibling"]) runGit(project.root, "worktree", "add", path);
  const protectedPaths = [".env", "Proxy.ts", ".pi/settings.json", ".cratis/ai.lock.json"];
  const exemptPaths = ["fixtures/.env", "yarn.lock"];
  const [main, nested] = ["app", "app/.worktrees/w/app"];

  async function listBlockedPaths(cwd: string, directory: string) {
    const { runCommand } = await loadTestWorkspace(project, { cwd });
    const blockedPaths = [];
    for (const path of [...protectedPaths, ...exemptPaths, "src/a.ts"]) {
      const { text } = await runCommand("explain", project.path(`${directory}/${path}`));
      if (text.includes("BLOCKED by cratis-hooks/write-guard")) blockedPaths.push(path);
    }
    return blockedPaths;
  }

  expect(await listBlockedPaths(main, nested)).toEqual([...protectedPaths, ...exemptPaths]);
  await (await loadTestWorkspace(project, { cwd: main })).runCommand("trust");
  for (const [cwd, directory] of [
    [main, nested],
    [main, "../sibling/app"],
    [nested, nested],
    [nested, main],
  ])
    expect(await listBlockedPaths(cwd, directory), `${directory} from ${cwd}`).toEqual(protectedPaths);
});
