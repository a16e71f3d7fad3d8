import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "vitest";
import { pi1, resolveRepositoryPath } from "../support/pi-versions.ts";
import { createTestProject } from "../support/project.ts";
import { createTemporaryDirectory } from "../support/temporary-directory.ts";
import { checkMainJob } from "./main-job.ts";

/** Compiles Pi's standalone executable. It reads its package.json and themes from its own directory. */
function compileStandalonePi(): string {
  const piDist = dirname(pi1.sdk);
  const executable = join(createTemporaryDirectory(), process.platform === "win32" ? "pi.exe" : "pi");
  const bun = resolveRepositoryPath("test/installs/bun/node_modules/bun/bin/bun.exe");
  const flags = ["--compile", "--no-compile-autoload-dotenv", "--compile-autoload-package-json"];
  execFileSync(bun, ["build", ...flags, join(piDist, "bun/cli.js"), "--outfile", executable], {
    cwd: dirname(executable),
    stdio: "pipe",
  });
  cpSync(join(piDist, "../package.json"), join(dirname(executable), "package.json"));
  cpSync(join(piDist, "modes/interactive/theme"), join(dirname(executable), "theme"), { recursive: true });
  return executable;
}

test("the main job works in Pi's standalone Bun executable", async () => {
  await checkMainJob(createTestProject({}, { pi: [compileStandalonePi()] }));
});
