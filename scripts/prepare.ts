// Builds dist/. `pi install <Git URL>` omits dev dependencies, so they are installed for the build and then removed.
import { existsSync } from "node:fs";
import { runNpm } from "./npm.ts";

const hasDevDependencies = existsSync("node_modules/rolldown");
if (!hasDevDependencies) runNpm(".", "install", "--include=dev", "--ignore-scripts", "--no-save");
runNpm(".", "run", "build");
runNpm(".", "run", "declarations");
if (!hasDevDependencies) runNpm(".", "prune", "--omit=dev", "--ignore-scripts", "--no-save");
