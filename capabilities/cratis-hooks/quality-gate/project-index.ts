import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { pathMatcher } from "@cratis/pi";

/** All paths are relative to the repository root, with forward slashes. */
export interface Project {
  directory: string;
  /** The project file, if the command needs it. */
  file?: string;
}

/** A project with its changed files. */
export type ProjectChanges = Project & { files: string[] };

/** Dependencies, agent configuration and .NET build output. A `bin` or `obj` directory can also hold source code. */
export const nonSourceGlobs = [
  ...["node_modules", ".yarn", ".cratis", ".pi", ".claude"].map((name) => `**/${name}/**`),
  "**/{bin,obj}/{Debug,Release}/**",
  "**/obj/**/*.{cs,fs,vb,props,targets,json}",
];

const createMatcher = (globs: string[]) => pathMatcher(globs, { ignoreCase: true });

/** Answers glob queries about a work tree. Each query scans the files once, however many gates repeat it. */
export class ProjectIndex {
  readonly root: string;
  readonly #files: string[];
  readonly #changed: string[];
  readonly #changedByQuery = new Map<string, string[]>();
  readonly #projectsByGlob = new Map<string, Map<string, Required<Project>[]>>();

  constructor(root: string, files: string[], changed: string[], ignoredGlobs: string[] = []) {
    this.root = root;
    this.#files = files;
    const isIgnored = createMatcher(ignoredGlobs);
    this.#changed = changed.filter((file) => !isIgnored(file));
  }

  hasFile(...segments: string[]): boolean {
    return existsSync(join(this.root, ...segments));
  }

  filterChanged(globs: string[], excludedGlobs: string[] = []): string[] {
    return this.#changedByQuery.getOrInsertComputed(JSON.stringify([globs, excludedGlobs]), () => {
      const [isIncluded, isExcluded] = [createMatcher(globs), createMatcher(excludedGlobs)];
      return this.#changed.filter((file) => isIncluded(file) && !isExcluded(file));
    });
  }

  /** Returns the existing files that match `glob`. */
  listProjects(glob: string): Required<Project>[] {
    return [...this.#groupByDirectory(glob).values()].flat();
  }

  /** Returns the files that match `glob` in the directories that contain `file`, nearest first. */
  listEnclosing(file: string, glob: string): Required<Project>[] {
    const directory = posix.dirname(file);
    const projects = this.#groupByDirectory(glob).get(directory) ?? [];
    return directory === "." ? projects : projects.concat(this.listEnclosing(directory, glob));
  }

  /** Returns the nearest project of the first of `globs` that has one which contains `file`. */
  findNearest(file: string, globs: string[]): Required<Project> | undefined {
    return globs.flatMap((glob) => this.listEnclosing(file, glob))[0];
  }

  #groupByDirectory(glob: string): Map<string, Required<Project>[]> {
    return this.#projectsByGlob.getOrInsertComputed(glob, () => {
      const [isIncluded, isExcluded] = [createMatcher([glob]), createMatcher(nonSourceGlobs)];
      const projects = this.#files
        .filter((file) => isIncluded(file) && !isExcluded(file) && this.hasFile(file))
        .map((file) => ({ file, directory: posix.dirname(file) }));
      return Map.groupBy(projects, ({ directory }) => directory);
    });
  }
}
