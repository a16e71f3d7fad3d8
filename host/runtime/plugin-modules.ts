import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, extname } from "node:path";
import { fileURLToPath } from "node:url";
import { runInThisContext } from "node:vm";
import { createJiti, type Jiti } from "jiti";
import * as api from "../api/index.ts";
import { parseJson } from "../base/json.ts";
import { realPath } from "../base/paths.ts";
import { ProblemError, toSentence } from "../base/problems.ts";
import { decodeText } from "../base/text.ts";

/** Throws unless `content`, read from `file`, may run. */
export type FileValidator = (file: string, content: Uint8Array) => void;

/** Throws unless the installed package whose entry point is `file` may run. */
export type PackageValidator = (file: string) => void;

interface Module {
  exports: unknown;
  /** Settles when the top-level code has run. Set only for `import`, not for `require`. */
  evaluation?: Promise<void>;
  /** The imported modules whose evaluation this module is waiting for. */
  pendingImports: Set<Module>;
}

const virtualModules = { "@cratis/pi": api };
const wrapperParameters = "exports, require, module, __filename, __dirname, jitiImport, jitiESMResolve";

const isWaitingFor = (module: Module, other: Module): boolean =>
  module === other || [...module.pendingImports].some((next) => isWaitingFor(next, other));

function compileModule(
  jiti: Jiti,
  file: string,
  source: string,
  async: boolean,
): (...args: unknown[]) => Promise<void> {
  const code = jiti.transform({ source, filename: file, ts: /\.[cm]?ts$/.test(file), async });
  // jiti does not throw on a syntax error: it returns code that exports the error.
  const [, failure] = /^exports\.__JITI_ERROR__ = (.*)$/.exec(code) ?? [];
  if (failure) {
    const { line, message } = JSON.parse(failure) as { line: number; message: string };
    const cause = toSentence(`The module has a syntax error: ${message.split("\n")[0]?.trim()}`);
    throw new ProblemError({
      code: "capability-failed",
      file,
      line,
      cause,
      fix: "Correct the syntax and run /reload.",
    });
  }
  return runInThisContext(`(${async ? "async " : ""}function (${wrapperParameters}) { ${code}\n})`, { filename: file });
}

/**
 * Imports one plugin's modules, each once. jiti resolves and compiles them, but this class evaluates them: jiti would
 * pass JavaScript and JSON to Node, which does not check consent and caches a file across reloads.
 */
export class PluginModules {
  readonly #modules = new Map<string, Module>();
  readonly #validateFile: FileValidator;
  readonly #validatePackage: PackageValidator;
  readonly #cacheDirectory: string;

  constructor(validateFile: FileValidator, validatePackage: PackageValidator, cacheDirectory: string) {
    this.#validatePackage = validatePackage;
    this.#validateFile = validateFile;
    this.#cacheDirectory = cacheDirectory;
  }

  async import(file: string, importer?: Module): Promise<unknown> {
    const module = this.#loadModule(realPath(file), true);
    // Only an import cycle may read the exports of a partly evaluated module.
    if (importer && isWaitingFor(module, importer)) return module.exports;
    importer?.pendingImports.add(module);
    await module.evaluation?.finally(() => importer?.pendingImports.delete(module));
    return module.exports;
  }

  #loadModule(file: string, async: boolean): Module {
    const cached = this.#modules.get(file);
    if (cached) return cached;
    const content = readFileSync(file);
    this.#validateFile(file, content);
    const source = decodeText(content);
    const module: Module = { exports: {}, pendingImports: new Set() };
    if (extname(file) === ".json") {
      module.exports = parseJson(file, source);
      this.#modules.set(file, module);
      return module;
    }

    const jiti = createJiti(file, { virtualModules, fsCache: this.#cacheDirectory });
    const wrapper = compileModule(jiti, file, source, async);
    const require = (specifier: string): unknown => {
      const localFile = resolveLocalFile(jiti, specifier, this.#validatePackage);
      return localFile ? this.#loadModule(localFile, false).exports : jiti(specifier);
    };
    const jitiImport = async (specifier: string): Promise<unknown> => {
      const localFile = resolveLocalFile(jiti, specifier, this.#validatePackage);
      return localFile ? this.import(localFile, module) : jiti.import(specifier);
    };
    const evaluate = (): Promise<void> =>
      wrapper(
        module.exports,
        Object.assign(require, { resolve: jiti.resolve }),
        module,
        file,
        dirname(file),
        jitiImport,
        jiti.esmResolve,
      );
    this.#modules.set(file, module);
    try {
      // Evaluate in a microtask, so that the importer's `pendingImports` is updated before nested imports start.
      module.evaluation = async ? Promise.resolve().then(evaluate) : evaluate();
    } catch (error) {
      // As in Node, a later `require` must not return a partly evaluated module.
      this.#modules.delete(file);
      throw error;
    }
    return module;
  }
}

/** Resolves `specifier` to a file. Returns undefined for a built-in module, `@cratis/pi` or an installed package. */
function resolveLocalFile(jiti: Jiti, specifier: string, validatePackage: PackageValidator): string | undefined {
  if (specifier in virtualModules || isBuiltin(specifier)) return undefined;
  const file = realPath(fileURLToPath(jiti.esmResolve(specifier)));
  if (!/^[@\w][^:]*$/.test(specifier) || !/[\\/]node_modules[\\/]/.test(file)) return file;
  validatePackage(file);
  return undefined;
}
