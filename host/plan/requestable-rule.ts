import type { PlannedCapability } from "./plan.ts";

export const onRequestReason = "its front matter applies it only on request";

/** Whether `decision` is a rule that the model may find by its description, and that nothing else deactivates. */
export const isRequestableRule = (decision: PlannedCapability): boolean =>
  decision.capability.kind === "rule" &&
  decision.reason === onRequestReason &&
  Boolean(decision.capability.description);
