import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Condition } from "../../manifest/types.ts";
import { isPattern, pathMatcher } from "../base/globs.ts";
import { confinePath } from "../base/paths.ts";
import { ignoreErrors } from "../base/problems.ts";
import { readText } from "../base/text.ts";
import { hasClaxConfig } from "../config/clax.ts";
import type { Locations } from "../config/locations.ts";
import type { ConsentRequest } from "../consent/request.ts";
import type { PiFacts } from "../pi/facts.ts";

/** The plan's access to the file system, the consent store and Pi. Each lookup is lazy. */
export interface Facts {
  pi: PiFacts | undefined;
  exists(path: string): boolean;
  /** Returns the text of `path`, relative to the project root, or `undefined` if it is unreadable. */
  readProjectFile(path: string): string | undefined;
  hasClaxConfig(): boolean;
  isManaged(condition: NonNullable<Condition["managed"]>): boolean;
  hasConsent(request: ConsentRequest): boolean;
}

const readOptionalText = (file: string): string | undefined => ignoreErrors(() => readText(file));

/** Returns false outside `repositoryRoot`, so that a condition cannot reveal other files to a repository. */
function existsInRepository(file: string, repositoryRoot: string): boolean {
  const name = basename(file);
  const found = ignoreErrors(() =>
    isPattern(name)
      ? readdirSync(confinePath(dirname(file), repositoryRoot)).some(pathMatcher([name]))
      : existsSync(file) && confinePath(file, repositoryRoot),
  );
  return Boolean(found);
}

// Pi loads `.pi` only from its working directory, so an installation elsewhere has no effect.
function isManaged(cwd: string, condition: NonNullable<Condition["managed"]>): boolean {
  if (!existsSync(join(cwd, ".cratis", "ai.manifest.json"))) return false;
  if (condition === true) return true;
  const entry = join(cwd, ".pi", "extensions", condition.extension, "index.ts");
  if (!existsSync(entry)) return false;
  if (!condition.exceptVersion) return true;
  const source = readOptionalText(entry) ?? "";
  return !source.includes(condition.exceptVersion.contains) || source.includes(condition.exceptVersion.lacks);
}

export const gatherFacts = (
  { cwd, projectRoot, repositoryRoot }: Locations,
  hasConsent: Facts["hasConsent"],
  pi: PiFacts | undefined,
): Facts => ({
  pi,
  hasConsent,
  hasClaxConfig,
  exists: (path) => existsInRepository(join(projectRoot, path), repositoryRoot),
  readProjectFile: (path) => readOptionalText(join(projectRoot, path)),
  isManaged: (condition) => (pi?.isProjectTrusted ?? true) && isManaged(cwd, condition),
});
