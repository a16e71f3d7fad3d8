// Installs and builds what the tests, the demo and the benchmark need. Imports no dependency: none may be installed yet.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { runNpm } from "./npm.ts";

const getModifiedTime = (file: string): number => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function installDependencies(directory: string, ...flags: string[]): void {
  const installedAt = getModifiedTime(join(directory, "node_modules/.package-lock.json"));
  if (installedAt >= getModifiedTime(join(directory, "package-lock.json"))) return;
  console.log(`Installing the dependencies of ${directory}`);
  runNpm(directory, "ci", "--include=dev", ...flags);
}

installDependencies(".", "--ignore-scripts");
for (const name of readdirSync("test/installs")) installDependencies(join("test/installs", name));
runNpm(".", "run", "prepare");
