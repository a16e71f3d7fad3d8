import { join, posix } from "node:path";
import { readSmallFile } from "../files.ts";
import { dotnetProjectGlobs, findDotnetProjects } from "./dotnet.ts";
import { findPackages, hasScript } from "./packages.ts";
import { nonSourceGlobs, type Project, type ProjectIndex } from "./project-index.ts";
import type { Gate } from "./schema.ts";

/** A placeholder in a gate's `command` for the package manager of the step's working directory. */
export const packageManagerVariable = "${packageManager}";

const createScope = (changedNames: string, ...workingDirectoryFrom: string[]) => ({
  changed: [`**/${changedNames}`],
  excludeChanged: nonSourceGlobs,
  workingDirectoryFrom,
});

const createDotnetGate = (id: string, verb: string, configuration: string, ...args: string[]): Gate => {
  const command = ["dotnet", verb, "--configuration", configuration, ...args];
  const extensions = `cs,fs,vb,razor,cshtml,csproj,fsproj,vbproj,sln,slnx${verb === "build" ? ",props,targets" : ""}`;
  return {
    ...createScope(`*.{${extensions}}`, ...dotnetProjectGlobs),
    id,
    command,
    findProjects: findDotnetProjects,
    // A directory may have several solutions and projects.
    createCommand: ({ file }) => (file ? command.toSpliced(2, 0, `./${posix.basename(file)}`) : command),
  };
};

const createFrontendGate = (id: string, ...scripts: string[]): Gate => ({
  ...createScope("{*.{ts,tsx,mts,cts,js,jsx,mjs,cjs,vue,svelte,astro},package.json,tsconfig*.json}", "**/package.json"),
  excludeChanged: [...nonSourceGlobs, "**/wwwroot/**", "**/dist/**"],
  id,
  command: [packageManagerVariable],
  scripts,
  findProjects: findPackages,
  createCommand({ directory }, { root }) {
    const script = scripts.find((name) => hasScript(name, join(root, directory), root));
    if (script) return [packageManagerVariable, "run", script];
    return `${posix.join(directory, "package.json")} has no script "${scripts.join('" or "')}"`;
  },
});

/** Uses the project's wrapper script for `command`, if it has one. */
const createWrappedCommand = (wrapper: string, ...command: string[]): Pick<Gate, "command" | "createCommand"> => ({
  command,
  createCommand: ({ directory }, index) =>
    index.hasFile(directory, wrapper) ? command.with(0, `./${wrapper}`) : command,
});

/** A Maven module may depend on its siblings, so the outermost build that lists it runs. */
function findMavenProjects(file: string, index: ProjectIndex): Project[] {
  const [nearest, ...ancestors] = index.listEnclosing(file, "**/pom.xml");
  if (!nearest) return [];
  const selectAggregator = (module: Required<Project>, parent: Required<Project>): Required<Project> => {
    const path = posix.relative(`/${parent.directory}`, `/${module.directory}`);
    return readSmallFile(join(index.root, parent.file))?.includes(`>${path}</`) ? parent : module;
  };
  return [ancestors.reduce(selectAggregator, nearest)];
}

/** Returns the program of the project's virtual environment, or else `fallback`. */
function findPythonProgram(name: string, fallback: string, directory: string, index: ProjectIndex): string {
  const candidates = [".venv", "venv"].flatMap((venv) => [`./${venv}/bin/${name}`, `./${venv}/Scripts/${name}.exe`]);
  return candidates.find((path) => index.hasFile(directory, path)) ?? fallback;
}

const goScope = createScope("{*.go,go.mod,go.sum}", "**/go.mod");
const pythonScope = createScope(
  "{*.py,pyproject.toml}",
  "**/{pyproject.toml,setup.py,setup.cfg,pytest.ini,requirements.txt}",
);
const elixirScope = createScope("*.{ex,exs,heex}", "**/mix.exs");

export const defaultGates: Gate[] = [
  createDotnetGate("backend-build-debug", "build", "Debug"),
  // No --no-build: if the build gate is disabled or fails, the tests would run against stale binaries.
  createDotnetGate("backend-specs", "test", "Debug"),
  createDotnetGate(
    "backend-build-release",
    "build",
    "Release",
    "-p:CratisProxiesSkip=true",
    "-p:CratisProxiesOutputPath=",
  ),
  createFrontendGate("frontend-lint", "lint:ci", "lint"),
  createFrontendGate("frontend-compile", "g:compile", "typecheck", "type-check", "compile", "build"),
  createFrontendGate("frontend-compile-specs", "g:compile:specs"),
  createFrontendGate("frontend-specs", "test"),
  { ...goScope, id: "go-vet", command: ["go", "vet", "./..."] },
  { ...goScope, id: "go-test", command: ["go", "test", "./..."] },
  {
    ...createScope("*.{java,kt,kts,groovy,scala,gradle}", "**/settings.gradle{,.kts}", "**/build.gradle{,.kts}"),
    id: "gradle-check",
    ...createWrappedCommand("gradlew", "gradle", "check"),
  },
  {
    ...createScope("{*.java,*.kt,*.scala,pom.xml}", "**/pom.xml"),
    id: "maven-test",
    findProjects: findMavenProjects,
    ...createWrappedCommand("mvnw", "mvn", "--batch-mode", "test"),
  },
  { ...elixirScope, id: "elixir-test", command: ["mix", "test"] },
  {
    ...pythonScope,
    id: "python-lint",
    command: ["ruff"],
    createCommand({ directory }, index) {
      const isConfigured =
        ["ruff.toml", ".ruff.toml"].some((name) => index.hasFile(directory, name)) ||
        readSmallFile(join(index.root, directory, "pyproject.toml"))?.includes("[tool.ruff");
      if (!isConfigured) return `${directory} has no Ruff configuration`;
      return [findPythonProgram("ruff", "ruff", directory, index), "check", "--no-cache"];
    },
  },
  {
    ...pythonScope,
    id: "python-test",
    command: ["python"],
    createCommand({ directory }, index) {
      const tests = index.listProjects("**/{test_*,*_test}.py");
      if (!tests.some(({ file }) => directory === "." || file.startsWith(`${directory}/`)))
        return `${directory} has no tests`;
      const python = findPythonProgram("python", process.platform === "win32" ? "python" : "python3", directory, index);
      // A cache that Git does not ignore would count as a change during the run.
      return [python, "-B", "-m", "pytest", "-p", "no:cacheprovider"];
    },
  },
  { ...createScope("{*.rs,Cargo.toml}", "**/Cargo.toml"), id: "rust-test", command: ["cargo", "test"] },
  {
    ...createScope("*.{sh,bash}"),
    id: "shell-lint",
    command: ["shellcheck"],
    createCommand({ directory, files }, index) {
      const scripts = files
        .filter((file) => index.hasFile(file))
        .map((file) => posix.relative(`/${directory}`, `/${file}`));
      return scripts.length > 0 ? ["shellcheck", "--severity=warning", "--", ...scripts] : "the scripts were deleted";
    },
  },
];
