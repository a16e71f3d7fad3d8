import { Lifetime } from "../base/lifetime.ts";
import { messageOf } from "../base/problems.ts";
import type { PlannedCapability } from "../plan/plan.ts";
import type { Workspace } from "../plan/workspace.ts";
import { ContextFactory } from "./context-factory.ts";
import { createDebugLog, type DebugLog } from "./debug-log.ts";
import { getModulePath, Modules } from "./modules.ts";
import { runWithRedactedErrors } from "./redact-errors.ts";
import { type Notify, Reporter } from "./reporter.ts";
import { Statistics } from "./statistics.ts";
import { ToolHooks } from "./tool-hooks/tool-hooks.ts";

/** Owns the mutable state of one Pi session or one `cratis-pi` process. */
export class Runtime {
  readonly workspace: Workspace;
  /** The environment for the programs of hooks and modules. */
  readonly env: NodeJS.ProcessEnv;
  readonly lifetime: Lifetime = new Lifetime();
  readonly reporter: Reporter;
  readonly modules: Modules;
  readonly contexts: ContextFactory;
  readonly toolHooks: ToolHooks;
  readonly statistics: Statistics = new Statistics();
  readonly debugLog: DebugLog | undefined;
  readonly #closeDelays: (() => unknown)[] = [];
  readonly #finalCleanups = new DisposableStack();

  constructor(workspace: Workspace, notify: Notify, env: NodeJS.ProcessEnv = process.env) {
    this.workspace = workspace;
    this.env = env;
    this.reporter = new Reporter(notify, this.lifetime.signal);
    this.debugLog = createDebugLog(workspace.config, this.reporter);
    this.toolHooks = new ToolHooks(this.reporter, this.statistics);
    this.modules = new Modules(workspace);
    this.contexts = new ContextFactory(workspace, this.lifetime, this.reporter, this);
  }

  /** Returns the default export of the capability's module. Reports and throws if the import or `isValid` fails. */
  async loadExport(
    planned: PlannedCapability,
    isValid: (exported: unknown) => boolean,
    expectedType: string,
  ): Promise<unknown> {
    const { capability } = planned;
    try {
      const exported = await this.modules.load(planned, getModulePath(capability));
      if (isValid(exported)) return exported;
      throw new Error(`The default export of ${capability.id} has type ${typeof exported}; expected ${expectedType}.`);
    } catch (error) {
      this.reporter.reportFailure(planned, error);
      throw error;
    }
  }

  /** The returned function is asynchronous, and its errors contain no secret option. */
  async loadFunction<Module>(planned: PlannedCapability): Promise<Module> {
    const exported = await this.loadExport(planned, (value) => typeof value === "function", "a function");
    const run = exported as (...args: unknown[]) => unknown;
    return ((...args: unknown[]) => runWithRedactedErrors(planned, () => run(...args))) as Module;
  }

  /** Makes `close` await `wait` before it aborts any work. */
  delayClose(wait: () => unknown): void {
    this.#closeDelays.push(wait);
  }

  /** Calls `cleanup` after the lifetime's cleanups, which include the `session_shutdown` hooks. */
  afterClose(cleanup: () => void): void {
    this.#finalCleanups.defer(cleanup);
  }

  async close(reason?: unknown): Promise<void> {
    for (const wait of this.#closeDelays.splice(0)) await wait();
    const errors = await this.lifetime.close(reason);
    this.#finalCleanups.dispose();
    if (errors.length > 0) this.reporter.notifyOnce(`Cleanup failed: ${errors.map(messageOf).join("; ")}`, "warning");
  }
}
