import { join } from "node:path";
import { isRecord } from "../base/json.ts";
import { isInside, relativePath } from "../base/paths.ts";
import { ProblemError } from "../base/problems.ts";
import { withTimeout } from "../base/timeout.ts";
import { resolveUserPath } from "../config/locations.ts";
import { listUncoveredFiles } from "../consent/changes.ts";
import type { PlannedCapability } from "../plan/plan.ts";
import type { Workspace } from "../plan/workspace.ts";
import type { Capability } from "../plugins/capability.ts";
import type { FileValidator, PackageValidator, PluginModules } from "./plugin-modules.ts";

const importTimeoutMs = 60_000;

const packageFilePattern = /(^|\/)node_modules\/(?!\.cache\/)/;

/** Returns the capability's `module`, or its manifest's path if it has none. */
export const getModulePath = (capability: Capability): string =>
  ("module" in capability && capability.module) || capability.source;

const createStaleConsentError = (file: string): ProblemError =>
  new ProblemError({
    code: "needs-consent",
    file,
    cause: "The plugin has changed since you consented, so this file was not run.",
    fix: "Review the change with /cratis trust.",
  });

const createWithdrawnConsentError = (file: string): ProblemError =>
  new ProblemError({
    code: "needs-consent",
    file,
    cause: "Your consent was withdrawn, so this plugin was not run.",
    fix: "Run /reload to continue without it, or /cratis trust.",
  });

/** Imports each capability module on first use, once per session. A failed import is cached too. */
export class Modules {
  readonly #imports = new Map<string, Promise<unknown>>();
  readonly #modulesByPlugin = new Map<string, PluginModules>();
  readonly #workspace: Workspace;

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** Throws if the capability's consent was withdrawn, or the files that it covers have changed since planning. */
  assertConsent(planned: PlannedCapability): void {
    const { consent, capability } = planned;
    this.#assertNotWithdrawn(planned);
    if (consent && !this.#workspace.consent.isGranted(consent)) throw createStaleConsentError(capability.source);
  }

  /** Returns the default export of `module`, or all its exports if it has no default. */
  async load(planned: PlannedCapability, module: string): Promise<unknown> {
    this.#assertNotWithdrawn(planned);
    return this.#imports.getOrInsertComputed(module, async () => {
      const exports = await withTimeout(`Import of ${module}`, importTimeoutMs, () => this.#import(planned, module));
      return isRecord(exports) && "default" in exports ? exports.default : exports;
    });
  }

  /** Costs one `stat`, so it can precede every call of a module that is already imported. */
  #assertNotWithdrawn({ consent, capability }: PlannedCapability): void {
    if (consent && !this.#workspace.consent.getGrant(consent.key)) throw createWithdrawnConsentError(capability.source);
  }

  async #import(planned: PlannedCapability, module: string): Promise<unknown> {
    const { origin, directory } = planned.capability;
    if (origin === "packaged") return this.#workspace.importPackaged(module);
    this.assertConsent(planned);
    const { PluginModules } = await import("./plugin-modules.ts");
    const cacheDirectory = resolveUserPath(this.#workspace.config, "cache", "jiti");
    return this.#modulesByPlugin
      .getOrInsertComputed(
        directory,
        () =>
          new PluginModules(this.#createFileValidator(planned), this.#createPackageValidator(planned), cacheDirectory),
      )
      .import(module);
  }

  /** Node imports a package's own imports unchecked, so consent must cover all packages in the plugin's directory. */
  #createPackageValidator({ consent, capability: { directory } }: PlannedCapability): PackageValidator {
    let isValidated = false;
    return (file) => {
      if (isValidated || !consent || !isInside(directory, file)) return;
      const hashes = this.#workspace.consent.findValidGrant(consent)?.hashes ?? {};
      const uncovered = listUncoveredFiles(consent.subject, hashes).find((name) => packageFilePattern.test(name));
      if (uncovered) throw createStaleConsentError(join(directory, uncovered));
      isValidated = true;
    };
  }

  #createFileValidator({ consent, capability: { directory } }: PlannedCapability): FileValidator {
    return (file, content) => {
      if (!consent) return;
      if (!isInside(directory, file)) {
        const cause = `The plugin in ${directory} imports this file, but consent covers only files inside that directory.`;
        throw new ProblemError({
          code: "outside-plugin",
          file,
          cause,
          fix: "Move the file into the plugin's directory.",
        });
      }
      if (!this.#workspace.consent.coversFile(consent.key, relativePath(directory, file), content))
        throw createStaleConsentError(file);
    };
  }
}
