import { execFileSync } from "node:child_process";

/** Runs the npm that started this script, which on Windows needs no `.cmd` shim. */
export function runNpm(directory: string, ...args: string[]): void {
  const npmScript = process.env.npm_execpath;
  if (!npmScript) throw new Error('npm_execpath is not set. Run this script through "npm run".');
  execFileSync(process.execPath, [npmScript, "--loglevel=error", "--no-audit", "--no-fund", ...args], {
    cwd: directory,
    stdio: ["ignore", "ignore", "inherit"],
  });
}
