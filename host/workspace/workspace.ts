import { join } from "node:path";
import { collectProblem, type Problem, toProblem } from "../base/problems.ts";
import { type Config, loadConfig } from "../config/config.ts";
import type { Origin } from "../config/origin.ts";
import { getGuardsFile, readStoredGuards } from "../consent/guard-store.ts";
import { ConsentStore } from "../consent/store.ts";
import { getKind } from "../kinds/index.ts";
import type { PiFacts } from "../pi/facts.ts";
import { gatherFacts } from "../plan/facts.ts";
import { addFailedGuards } from "../plan/failed-guards.ts";
import { createPlan } from "../plan/plan.ts";
import type { Workspace } from "../plan/workspace.ts";
import type { LoadedPlugins } from "../plugins/capability.ts";
import { discoverPlugins } from "../plugins/discover.ts";
import { importPackaged, packagedPlugins } from "./packaged.ts";

function createWorkspace(config: Config, { plugins, problems }: LoadedPlugins, pi: PiFacts | undefined): Workspace {
  const consentProblems: Problem[] = [];
  const consent = new ConsentStore(config, consentProblems);
  const facts = gatherFacts(config, consent.createBatchCheck(), pi);
  const plan = createPlan(config, plugins, facts, getKind);
  const stored = collectProblem(consentProblems, getGuardsFile(config), () => readStoredGuards(config));
  const workspace = {
    config,
    plugins,
    consent,
    plan,
    problems: [...plan.problems, ...problems, ...consentProblems],
    importPackaged,
  };
  return addFailedGuards(workspace, stored ?? { guards: [], isInherited: false });
}

/** Loads and plans the project at `cwd`, for a Pi session or a host command. Runs none of the project's code. */
export async function loadWorkspace(cwd: string, pi?: PiFacts): Promise<Workspace> {
  const config = loadConfig(cwd);
  let plugins = packagedPlugins;
  try {
    const discovered = await discoverPlugins(config, packagedPlugins, getKind);
    plugins = discovered.plugins;
    return createWorkspace(config, discovered, pi);
  } catch (error) {
    // Plan again without the project's settings and plugins, so that they cannot remove the guards or personal plugins.
    const isNotFromProject = ({ origin }: { origin: Origin }): boolean => origin !== "project";
    return createWorkspace(
      { ...config, settings: config.settings.filter(isNotFromProject) },
      { plugins: plugins.filter(isNotFromProject), problems: [toProblem(error, join(config.projectRoot, ".cratis"))] },
      pi,
    );
  }
}
