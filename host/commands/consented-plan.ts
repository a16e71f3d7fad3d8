import { getKind } from "../kinds/index.ts";
import { gatherFacts } from "../plan/facts.ts";
import { createPlan } from "../plan/plan.ts";
import type { Workspace } from "../plan/workspace.ts";

/** Returns the plan that `config` would have if the user had consented to everything. */
export const createConsentedPlan = ({ config, plugins }: Pick<Workspace, "config" | "plugins">): Workspace["plan"] =>
  createPlan(
    config,
    plugins,
    gatherFacts(config, () => true, undefined),
    getKind,
  );
