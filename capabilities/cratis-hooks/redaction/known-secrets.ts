import { readdirSync } from "node:fs";
import { join } from "node:path";
import { type BaseContext, resolvePath } from "@cratis/pi";
import { isAllowedPath } from "../allowed-paths.ts";
import { getStats, isDirectory, readSmallFile } from "../files.ts";
import { getCredentialStores } from "../secrets-guard/secret-files.ts";
import { findContainerSecrets } from "./assignments.ts";
import { EnvironmentFileIndex } from "./environment-file-index.ts";
import { findSecrets, findStoredTokens, parseVariables, type Variable } from "./secret-values.ts";

const maxMentionedFiles = 100;
const maxPathLength = 300;

/** Returns the words of `text` that may be paths of environment files, as in the output of `grep -r`. */
function findMentionedFiles(text: string, cwd: string): Set<string> {
  const words = text
    .matchAll(/(?<!process|meta)\.env[\w.]{0,40}/g)
    .take(maxMentionedFiles)
    .map(({ 0: suffix, index }) => {
      const precedingWords = text.slice(Math.max(index - maxPathLength, 0), index).split(/[\s"'=<>(\0]/);
      return precedingWords.at(-1) + suffix;
    });
  return new Set([...new Set(words)].map((word) => resolvePath(word, cwd)));
}

/** The secret values of a session. A value stays known after its file changes, since a backup or log may have it. */
export class KnownSecrets {
  readonly #context: BaseContext;
  readonly #index: EnvironmentFileIndex;
  readonly #versions = new Map<string, string>();
  readonly #namesByValue = new Map<string, string>();

  constructor(context: BaseContext) {
    this.#context = context;
    this.#index = new EnvironmentFileIndex([context.projectRoot, context.cwd]);
    this.#add(findSecrets(Object.entries(process.env) as Variable[]));
  }

  /** Reads new and changed files, including those that a call mentions. Returns each value's variable name. */
  refresh(command: string | undefined, output: string): ReadonlyMap<string, string> {
    this.#add(findContainerSecrets(command, output));
    for (const file of this.#index.listFiles(findMentionedFiles(`${command ?? ""}\n${output}`, this.#context.cwd))) {
      if (isAllowedPath(file, this.#context)) continue;
      this.#readIfChanged(file, (content) => findSecrets(parseVariables(content), { isFromFile: true }));
    }
    for (const store of getCredentialStores(this.#context)) {
      const files = isDirectory(store) ? readdirSync(store).map((name) => join(store, name)) : [store];
      for (const file of files) this.#readIfChanged(file, findStoredTokens);
    }
    return this.#namesByValue;
  }

  #readIfChanged(file: string, parse: (content: string) => Variable[]): void {
    const stats = getStats(file);
    const version = `${stats?.ctimeMs} ${stats?.size}`;
    if (!stats || this.#versions.get(file) === version) return;
    this.#versions.set(file, version);
    this.#add(parse(readSmallFile(file) ?? ""));
  }

  #add(secrets: Variable[]): void {
    for (const [name, value] of secrets) this.#namesByValue.getOrInsert(value, name);
  }
}
