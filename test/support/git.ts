import { execFileSync } from "node:child_process";

const testConfig = ["user.name=test", "user.email=test@example.com", "commit.gpgsign=false", "init.defaultBranch=main"];

/** Runs Git in `cwd` with a test identity and returns its standard output. */
export const runGit = (cwd: string, ...args: string[]): string =>
  execFileSync("git", [...testConfig.flatMap((setting) => ["-c", setting]), ...args], {
    cwd,
    encoding: "utf8",
    stdio: "pipe",
  });
