import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, parse, resolve } from "node:path";
import { ExplorerSync, type SearchDirectory } from "cosmiconfig/dist/ExplorerSync.js";
import { type Boundary, expandHome, nearestWith, realPath } from "../base/paths.ts";
import { toProblem } from "../base/problems.ts";
import { assertReadable } from "../base/text.ts";
import type { Origin } from "./origin.ts";

export const aiJsonPath = join(".cratis", "ai.json");
/** Each directory in it is a plugin of the project. */
export const projectPluginsPath = join(".cratis", "capabilities");

export interface Locations {
  cwd: string;
  /** The directory that contains `.cratis/ai.json`, or the repository root if there is none. */
  projectRoot: string;
  /** The Git root, or outside Git the project root. A repository may refer only to files inside it. */
  repositoryRoot: string;
  /** Pi's own directory for this user. */
  agentDir: string;
}

// cosmiconfig's public factory executes a repository's `.config/config.js` to load its own settings. `ExplorerSync`,
// used directly, does not.
class AiJsonExplorer extends ExplorerSync {
  override getSearchPlacesForDir(directory: SearchDirectory): string[] {
    const files = super.getSearchPlacesForDir(directory, []).filter((file) => existsSync(file));
    files.forEach(assertReadable);
    return files;
  }
}

function findAiJson(cwd: string, stopDir: string): string | undefined {
  const explorer = new AiJsonExplorer({
    moduleName: "cratis",
    searchPlaces: [aiJsonPath],
    searchStrategy: "global",
    stopDir,
    // Only the path is needed. If cosmiconfig parsed the content, `$import` could load other files.
    loaders: { ".json": () => ({}) },
    transform: (found) => found,
  });
  try {
    return explorer.search(cwd)?.filepath;
  } catch (error) {
    // An unreadable file still marks the project root. `readAiJson` reports the problem later.
    return toProblem(error, join(cwd, aiJsonPath)).file;
  }
}

export function findLocations(workingDirectory: string): Locations {
  const cwd = realPath(resolve(workingDirectory));
  const gitRoot = nearestWith(".git", cwd);
  const aiJson = findAiJson(cwd, gitRoot ?? parse(cwd).root);
  const projectRoot = aiJson ? dirname(dirname(aiJson)) : (gitRoot ?? cwd);
  const agentDir = resolve(expandHome(process.env.PI_CODING_AGENT_DIR || join(homedir(), ".pi", "agent")));
  return { cwd, projectRoot, repositoryRoot: gitRoot ?? projectRoot, agentDir };
}

/** Returns the directory that must contain the files of a plugin from `origin`. */
export const getBoundary = ({ repositoryRoot }: Locations, origin: Origin): Boundary =>
  origin === "project" ? repositoryRoot : undefined;

/** Returns a path in the directory of this user's settings, consent store and caches. */
export const resolveUserPath = ({ agentDir }: Pick<Locations, "agentDir">, ...segments: string[]): string =>
  join(agentDir, "cratis", ...segments);
