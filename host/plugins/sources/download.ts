import { existsSync, mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { confinePath } from "../../base/paths.ts";
import { messageOf } from "../../base/problems.ts";
import { resolveManifestPath } from "../files.ts";
import { downloadGitCommit, resolveGitRef } from "./git.ts";
import { formatPin, type Pin } from "./lock-file.ts";
import { downloadNpmPackage, findNpmSourceError, installDependencies } from "./npm.ts";
import type { DownloadContext } from "./run-program.ts";
import { findGitSourceError, formatSource, type GitSource, getSourceName, type RemoteSource } from "./specifier.ts";
import { getRevision, getStoredSourceDirectory } from "./store.ts";
import { createWorkDirectory } from "./work-directory.ts";

export interface DownloadOptions {
  storeDirectory: string;
  signal?: AbortSignal;
  reportProgress(message: string): void;
  /** Receives an error that does not stop the download. */
  reportError(message: string): void;
}

function isStored(source: RemoteSource, pin: Pin | undefined, { storeDirectory }: DownloadOptions): boolean {
  const revision = getRevision(source, pin);
  return revision !== undefined && existsSync(getStoredSourceDirectory(storeDirectory, source, revision));
}

async function selectCommit(
  source: GitSource,
  pin: Pin | undefined,
  context: DownloadContext & DownloadOptions,
): Promise<string> {
  if (!pin?.commit) return (await resolveGitRef(source, context)).commit;
  // The pinned commit does not need its ref, which may have been deleted.
  const current = await resolveGitRef(source, context).catch(() => undefined);
  if (current?.isTag && current.commit !== pin.commit) {
    context.reportError(
      `The tag "${source.ref}" of ${source.url} has moved: the lock file pins ${formatPin(pin)}, but it now names ${formatPin(current)}. Only the pinned commit is used. Ask its publisher why it moved. To accept it, run \`update\`.`,
    );
  }
  return pin.commit;
}

async function downloadToStore(source: RemoteSource, pin: Pin | undefined, options: DownloadOptions): Promise<Pin> {
  const { storeDirectory, reportProgress } = options;
  using work = createWorkDirectory(join(storeDirectory, ".partial"));
  const context = { ...options, workDirectory: work.path };
  const root = join(work.path, "entry", getSourceName(source));
  mkdirSync(root, { recursive: true });
  let result: Pin;
  if (source.type === "npm") result = await downloadNpmPackage(source, pin, root, context);
  else {
    const commit = await selectCommit(source, pin, context);
    if (isStored(source, { commit }, options)) return { commit };
    result = { commit: await downloadGitCommit(source, commit, root, context) };
  }
  if (isStored(source, result, options)) return result;

  const directory = confinePath(resolveManifestPath(root, (source.type === "git" && source.path) || "."), root);
  // Other formats' own hosts install no dependencies for a Git source, so its `package.json` is for development.
  if (source.type === "npm" || existsSync(join(directory, "manifest.json"))) {
    reportProgress(`Preparing ${formatSource(source)} (${formatPin(result)})`);
    await installDependencies(directory, root, context);
  }
  const target = getStoredSourceDirectory(storeDirectory, source, getRevision(source, result) as string);
  try {
    renameSync(dirname(root), dirname(target));
  } catch (error) {
    // A concurrent download of the same revision has finished first.
    if (!existsSync(target)) throw error;
  }
  return result;
}

/** Ensures that the store has `source` at `pin`, or without `pin` at its newest revision. Returns the pin. */
export async function downloadSource(
  source: RemoteSource,
  pin: Pin | undefined,
  options: DownloadOptions,
): Promise<Pin> {
  const name = formatSource(source).replace(/(?<=\/\/)[^/@]*:[^/@]*@/, "");
  const errorMessage = source.type === "git" ? findGitSourceError(source) : findNpmSourceError(source);
  if (errorMessage) throw new Error(`The source ${name} is invalid. ${errorMessage}`);
  if (pin && isStored(source, pin, options)) return pin;
  options.reportProgress(`Downloading ${name}`);
  try {
    return await downloadToStore(source, pin, options);
  } catch (error) {
    if (options.signal?.aborted) throw new Error(`The download of ${name} was interrupted. Run the command again.`);
    throw new Error(`Cannot download ${name}. ${messageOf(error)}`, { cause: error });
  }
}
