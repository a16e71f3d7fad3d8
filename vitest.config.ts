import { globSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig, type TestProjectInlineConfiguration } from "vitest/config";

const source = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** These tests change the modules, the clock or the platform of their process. */
const isolatedSourcePattern = /vi\.(mock|doMock|resetModules|useFakeTimers|setSystemTime)|stubPlatform/;
/** These tests start Pi or a browser. */
const slowSourcePattern = /[pP]iVersion|useBrowser|\.(run|start)\(/;

function getProjectName(file: string): "isolated" | "slow" | "unit" {
  const text = readFileSync(source(file), "utf8");
  if (isolatedSourcePattern.test(text)) return "isolated";
  return slowSourcePattern.test(text) ? "slow" : "unit";
}

const createProject = (test: TestProjectInlineConfiguration["test"]): TestProjectInlineConfiguration => ({
  extends: false,
  resolve: {
    alias: { "@cratis/pi/testing": source("dist/testing.js"), "@cratis/pi": source("host/api/index.ts") },
  },
  test: {
    // Many tests wait on a timer or a child process, so it takes more workers than cores to keep every core busy.
    maxWorkers: availableParallelism() + 2,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // The default of 1 s is too short for a loaded machine.
    expect: { poll: { timeout: 30_000, interval: 25 } },
    server: { deps: { external: [/\/dist\//] } },
    ...test,
  },
});

/** `--mode install` selects the slow tests of `npm run test:install`, and `--mode firefox` the viewer's. */
function listProjects(mode: string): TestProjectInlineConfiguration[] {
  if (mode === "install") return [createProject({ include: ["test/**/*.install.ts"], testTimeout: 600_000 })];
  if (mode === "firefox")
    return [createProject({ include: ["test/apps/clax-viewer/*.test.ts"], env: { MODE: "firefox" } })];
  const files = globSync("test/**/*.test.ts", { cwd: source("."), exclude: ["test/installs"] });
  const filesByProject = Map.groupBy(
    files.map((file) => file.replaceAll("\\", "/")),
    getProjectName,
  );
  // Projects start in the order of their names, so the short files use the cores that the last long files leave idle.
  return [...filesByProject].map(([name, include]) =>
    // Importing the source takes longer than most tests, so a worker imports it once for all of its files.
    createProject({ name, include, isolate: name === "isolated", setupFiles: "test/support/shared-setup.ts" }),
  );
}

export default defineConfig(({ mode }) => ({
  test: {
    globalSetup: "test/support/global-setup.ts",
    projects: listProjects(mode),
  },
}));
