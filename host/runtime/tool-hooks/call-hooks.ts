import { isDeepStrictEqual } from "node:util";
import type { ExtensionContext, ToolCallEvent, ToolCallEventResult } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../base/json.ts";

export type HookHandler = (event: unknown, ctx: ExtensionContext, signal?: AbortSignal) => Promise<unknown>;

/** Unlike `structuredClone`, this shares the strings, so copying and comparing a large write is fast. */
function copyStructure(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(copyStructure);
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, copyStructure(member)]));
}

/** Returns a predicate: whether `input` has changed since this call. */
export function watchInput(input: object): () => boolean {
  const snapshot = copyStructure(input);
  return () => !isDeepStrictEqual(copyStructure(input), snapshot);
}

/** Returns the hook's result if it blocks the call. */
export async function runCallHook(
  hook: HookHandler,
  event: ToolCallEvent,
  ctx: ExtensionContext,
): Promise<ToolCallEventResult | undefined> {
  const { toolName, input } = event;
  const result = (await hook(event, ctx)) as ToolCallEventResult | undefined;
  // Pi ignores a replaced member, so the next hook must not check one either.
  Object.assign(event, { toolName, input });
  return result?.block ? result : undefined;
}

/** Returns the first block. If a guard rewrites the input, the guards before it run again. */
export async function runGuards(
  guards: HookHandler[],
  event: ToolCallEvent,
  ctx: ExtensionContext,
): Promise<ToolCallEventResult | undefined> {
  for (const [index, guard] of guards.entries()) {
    const hasChanged = watchInput(event.input);
    const block =
      (await runCallHook(guard, event, ctx)) ??
      (hasChanged() ? await runGuards(guards.slice(0, index), { ...event }, ctx) : undefined);
    if (block) return block;
  }
  return undefined;
}
