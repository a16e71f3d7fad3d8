import { readdirSync } from "node:fs";
import { sep } from "node:path";
import { ignoreErrors, wordList } from "@cratis/pi";
import { isVariableFile } from "../environment-files.ts";
import { getStats } from "../files.ts";

const skippedDirectories = new Set(
  wordList(`node_modules .git .venv venv .yarn .gradle __pycache__ obj target _build .next .nuxt .turbo .cache .vs
    .terraform .tox .mypy_cache`),
);
/** As in `for_Order`. Specifications have a directory for each case, which makes them most of a Cratis repository. */
const specificationDirectoryPattern = /^for_[A-Z]/;
const maxDirectoryCount = 10_000;
/** Each call checks this many of the shallowest directories for new files, and as many of the others in rotation. */
const batchSize = 32;
/** The coarsest resolution of a file system's modification times. */
const timeResolutionMs = 2000;

interface Directory {
  path: string;
  /** Unset until the first check for changes, which saves the first listing a `stat` of each directory. */
  modifiedMs?: number;
}

/** The model's tools cannot list an unreadable directory either. */
const listEntries = (directory: string) => ignoreErrors(() => readdirSync(directory, { withFileTypes: true })) ?? [];

/** The environment files under a set of directories. After the first listing, a call's cost is constant. */
export class EnvironmentFileIndex {
  readonly #files = new Set<string>();
  /** In breadth-first order. */
  readonly #directories: Directory[] = [];
  readonly #createdAtMs = Date.now();
  readonly #knownPaths = new Set<string>();
  #listedCount = 0;
  #rotationIndex = 0;

  constructor(roots: string[]) {
    for (const root of roots) this.#addDirectory(root);
  }

  /** `candidates` are further paths to include if they are environment files. */
  listFiles(candidates: Iterable<string>): string[] {
    for (const path of candidates) if (isVariableFile(path) && getStats(path)) this.#files.add(path);
    this.#rotationIndex = this.#rotationIndex + batchSize < this.#listedCount ? this.#rotationIndex + batchSize : 0;
    for (const start of new Set([0, this.#rotationIndex])) {
      for (let index = start; index < Math.min(start + batchSize, this.#listedCount); index++) this.#refresh(index);
    }
    for (let next = this.#directories[this.#listedCount]; next; next = this.#directories[++this.#listedCount]) {
      this.#list(next.path);
    }
    return [...this.#files];
  }

  #addDirectory(path: string): void {
    if (this.#knownPaths.size >= maxDirectoryCount || this.#knownPaths.has(path)) return;
    this.#knownPaths.add(path);
    this.#directories.push({ path });
  }

  #refresh(index: number): void {
    const directory = this.#directories[index];
    const modifiedMs = directory && getStats(directory.path)?.mtimeMs;
    if (!directory || modifiedMs === undefined || modifiedMs === directory.modifiedMs) return;
    const isUnchanged = directory.modifiedMs === undefined && modifiedMs < this.#createdAtMs - timeResolutionMs;
    directory.modifiedMs = modifiedMs;
    if (!isUnchanged) this.#list(directory.path);
  }

  #list(directory: string): void {
    // `join` would normalize the whole path again for each entry.
    const prefix = directory.endsWith(sep) ? directory : directory + sep;
    for (const entry of listEntries(directory)) {
      if (entry.isDirectory()) {
        const isSkipped = skippedDirectories.has(entry.name) || specificationDirectoryPattern.test(entry.name);
        if (!isSkipped) this.#addDirectory(prefix + entry.name);
      } else if (/\.env/i.test(entry.name) && isVariableFile(prefix + entry.name)) {
        this.#files.add(prefix + entry.name);
      }
    }
  }
}
