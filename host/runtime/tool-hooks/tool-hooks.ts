import type {
  ExtensionAPI,
  ExtensionContext,
  ToolCallEvent,
  ToolCallEventResult,
  ToolResultEvent,
  ToolResultEventResult,
} from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../base/problems.ts";
import { limitText } from "../../base/size-limit.ts";
import { createTextResult, getResultText, type HostedTool } from "../../pi/tool.ts";
import type { Reporter } from "../reporter.ts";
import type { Statistics } from "../statistics.ts";
import { type HookHandler, runCallHook, runGuards, watchInput } from "./call-hooks.ts";
import { type Content, countChars, limitAppendedParts, limitContent, runResultHooks } from "./result-hooks.ts";
import { ToolMeter } from "./tool-meter.ts";

export interface ToolHook {
  event: "tool_call" | "tool_result";
  handler: HookHandler;
  /** Guards run after the other hooks. */
  isGuard?: boolean;
  /** Whether this `tool_result` guard runs after the other guards. */
  runsLast?: boolean;
  /** Whether this `tool_result` guard also checks the texts that hooks send outside a tool result. */
  checksMessages?: boolean;
}

/** The `toolName` under which a guard sees a block reason or a hook's message. */
export const messageToolName = "cratis_hook";

/** Runs the tool hooks of every entry from one Pi handler, so that their order does not depend on the entries' order. */
export class ToolHooks {
  readonly #reporter: Reporter;
  readonly #meter: ToolMeter;
  readonly #hooks: ToolHook[] = [];
  readonly #hostedToolNames = new Set<string>();
  /** The calls that the guards have passed, by input object, which Pi passes on to the tool and to `tool_result`. */
  readonly #passedCalls = new WeakMap<object, { event: ToolCallEvent; hasChanged(): boolean }>();
  /** The parts to append to a call's result, by call id. */
  readonly #pendingParts = new Map<string, Content>();
  #isSubscribed = false;

  constructor(reporter: Reporter, statistics: Statistics) {
    this.#meter = new ToolMeter(statistics);
    this.#reporter = reporter;
  }

  add(pi: ExtensionAPI, hook: ToolHook): void {
    this.#subscribe(pi);
    const index = hook.runsLast ? this.#hooks.length : this.#hooks.findLastIndex(({ runsLast }) => !runsLast) + 1;
    this.#hooks.splice(index, 0, hook);
  }

  /** Returns `tool` with a last check of its input, and applies the size limit to its results. */
  protectTool(pi: ExtensionAPI, tool: HostedTool): HostedTool {
    this.#subscribe(pi);
    this.#hostedToolNames.add(tool.name);
    return {
      ...tool,
      run: async (args, call) => {
        const reason = await this.#recheckInput(args, call.ctx);
        if (reason !== undefined) throw new Error(reason);
        return tool.run(args, call);
      },
    };
  }

  /** Appends `parts` to the result of the call `toolCallId`, when it has one. */
  appendToResult(toolCallId: string, parts: Content): void {
    if (parts.length > 0) this.#pendingParts.getOrInsertComputed(toolCallId, () => []).push(...parts);
  }

  /** Returns `text` as the model may see it: checked by the `tool_result` guards, and within the size limit. */
  async prepareMessage(text: string, ctx: ExtensionContext): Promise<string> {
    const call = { toolName: messageToolName, toolCallId: messageToolName, input: {} };
    const event = { type: "tool_result", ...call, ...createTextResult(text), isError: false } as ToolResultEvent;
    const guards = this.#hooks.flatMap(({ checksMessages, handler }) => (checksMessages ? handler : []));
    await runResultHooks(guards, { event, ownPartCount: 1 }, ctx);
    return limitText(getResultText(event));
  }

  async handleCall(event: ToolCallEvent, ctx: ExtensionContext): Promise<ToolCallEventResult | undefined> {
    let block: ToolCallEventResult | undefined;
    for (const hook of this.#selectHandlers("tool_call", false)) block ??= await runCallHook(hook, event, ctx);
    block ??= await runGuards(this.#selectHandlers("tool_call", true), event, ctx);
    this.#meter.recordCall(event, block !== undefined);
    if (!block) return void this.#passedCalls.set(event.input, { event, hasChanged: watchInput(event.input) });
    this.#pendingParts.delete(event.toolCallId);
    return block.reason ? { ...block, reason: await this.prepareMessage(String(block.reason), ctx) } : block;
  }

  async handleResult(original: ToolResultEvent, ctx: ExtensionContext): Promise<ToolResultEventResult> {
    const endTime = performance.now();
    const event = { ...original, ...(await this.#withholdUncheckedResult(original, ctx)) } as ToolResultEvent;
    const { toolName, toolCallId, parentToolCallId } = event;
    // Pi and other extensions limit their own tools' output.
    const exemptChars = this.#hostedToolNames.has(toolName) ? 0 : countChars(event.content);
    const draft = { event, ownPartCount: event.content.length };
    event.content = [...event.content, ...(this.#pendingParts.get(toolCallId) ?? [])];
    this.#pendingParts.delete(toolCallId);
    await runResultHooks(this.#selectHandlers("tool_result", false), draft, ctx);
    await runResultHooks(this.#selectHandlers("tool_result", true), draft, ctx);

    const { content, details, structuredContent, isError, usage } = event;
    const [own, appended] = [content.slice(0, draft.ownPartCount), content.slice(draft.ownPartCount)];
    // A nested call's result goes whole to a script, which would drop the hooks' text or take it for data.
    if (parentToolCallId) this.appendToResult(parentToolCallId, appended);
    const ownContent = parentToolCallId ? own : await limitContent(own, exemptChars);
    this.#meter.recordResult(original, ownContent, endTime);
    const finalContent = parentToolCallId ? own : [...ownContent, ...(await limitAppendedParts(appended))];
    return { content: finalContent, details, structuredContent, isError, usage };
  }

  #subscribe(pi: ExtensionAPI): void {
    if (this.#isSubscribed) return;
    this.#isSubscribed = true;
    pi.on("tool_call", (event, ctx) => this.handleCall(event, ctx));
    pi.on("tool_result", (event, ctx) =>
      // Pi would answer an exception by sending the original result, which no guard has checked.
      this.handleResult({ ...event, content: event.content ?? [] }, ctx).catch((error: unknown) => ({
        ...createTextResult(`The result is withheld, because a tool_result hook made it invalid: ${messageOf(error)}`),
        isError: true,
      })),
    );
  }

  #selectHandlers(event: ToolHook["event"], isGuard: boolean): HookHandler[] {
    return this.#hooks
      .filter((hook) => hook.event === event && !hook.isGuard === !isGuard)
      .map(({ handler }) => handler);
  }

  /** Runs the guards again if a later extension has changed `input`. Returns the reason if one blocks it. */
  async #recheckInput(input: object, ctx: ExtensionContext): Promise<string | undefined> {
    const passed = this.#passedCalls.get(input);
    this.#passedCalls.delete(input);
    if (!passed?.hasChanged()) return undefined;
    const event = { ...passed.event, input } as ToolCallEvent;
    const block = await runGuards(this.#selectHandlers("tool_call", true), event, ctx);
    return block && (block.reason ?? `A guard blocked "${event.toolName}".`);
  }

  /** Pi has no event between the last extension's `tool_call` and a built-in tool, so this check comes after the call. */
  async #withholdUncheckedResult({ toolName, input }: ToolResultEvent, ctx: ExtensionContext): Promise<object> {
    const reason = await this.#recheckInput(input, ctx);
    if (reason === undefined) return {};
    const text = `Another extension changed this ${toolName} call after the guards had passed it. The call has run, and its result is withheld: ${reason}`;
    this.#reporter.notify(`${text}\nList that extension before @cratis/pi in Pi's settings.`, "error");
    return { ...createTextResult(text), details: {}, structuredContent: undefined, isError: true };
  }
}
