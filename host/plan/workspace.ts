import type { Problem } from "../base/problems.ts";
import type { Config } from "../config/config.ts";
import type { StoredGuard } from "../consent/guard-store.ts";
import type { ConsentStore } from "../consent/store.ts";
import type { Plugin } from "../plugins/capability.ts";
import type { Plan } from "./plan.ts";

/** A project's configuration and plugins as loaded from disk, and their plan. */
export interface Workspace {
  config: Config;
  plugins: Plugin[];
  consent: ConsentStore;
  plan: Plan;
  /** The guards that run or have failed, to store for the next session. */
  guards: StoredGuard[];
  /** The plan's problems, and those of plugin discovery and the consent store. */
  problems: Problem[];
  /** Imports the module of a packaged capability. */
  importPackaged(module: string): Promise<unknown>;
}
