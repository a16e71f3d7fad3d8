import { type BaseContext, commandOf, type HookModule, type ToolEvent } from "@cratis/pi";
import { getBlockedCalls } from "./allow-once/blocked-calls.ts";

/** The reason that a guard blocks a call. Neither field may quote a whole command, which can contain credentials. */
export interface Violation {
  cause: string;
  remedy: string;
}

export type GuardCheck = (event: ToolEvent, context: BaseContext) => Violation | undefined;

interface GuardDefinition {
  name: string;
  /** The environment variable that disables the guard when it is "1". Without one, `/allow-once` has no effect either. */
  disableVariable?: string;
  /** Checks calls of tools other than shells. */
  checkTool?: GuardCheck;
  /** Called on the first shell call, because the module imports the shell parser. */
  loadShellCheck(): Promise<{ checkShell: GuardCheck }>;
}

/** Reads `variable` from Pi's own environment, so that a shell command cannot set it for itself. */
export const isEnvironmentFlagSet = (variable: string): boolean => process.env[variable] === "1";

export function createGuard({
  name,
  disableVariable,
  checkTool,
  loadShellCheck,
}: GuardDefinition): HookModule<"tool_call"> {
  // Cached, because Node resolves the specifier again on each `import()`.
  let checkShell: GuardCheck | undefined;
  return async (event, context) => {
    if (disableVariable && isEnvironmentFlagSet(disableVariable)) return;
    const isShell = commandOf(event) !== undefined;
    if (isShell) checkShell ??= (await loadShellCheck()).checkShell;
    const violation = (isShell ? checkShell : checkTool)?.(event, context);
    if (!violation) return;
    const { cause, remedy } = violation;
    if (disableVariable) {
      if (getBlockedCalls(context).consumePermission(event)) return;
      getBlockedCalls(context).record(event, cause);
    }
    const disableHint = disableVariable
      ? ` Only the user can allow this call, with /allow-once, or disable this guard, by starting Pi with ${disableVariable}=1.`
      : "";
    const reason = `BLOCKED by cratis-hooks/${name}: ${cause}\n${remedy}\nDo not try it another way.${disableHint}`;
    return { block: true, reason };
  };
}

/** Returns the first violation that `check` finds in `items`. */
export function findViolation<Item>(
  items: Iterable<Item>,
  check: (item: Item) => Violation | undefined,
): Violation | undefined {
  for (const item of items) {
    const violation = check(item);
    if (violation) return violation;
  }
  return undefined;
}
