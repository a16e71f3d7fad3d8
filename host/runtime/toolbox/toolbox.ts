import type { ExtensionAPI, ExtensionContext, ToolCallEvent, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { callThroughPi, toPiTool } from "../../pi/adapter.ts";
import type { PiFacts } from "../../pi/facts.ts";
import type { Renderers } from "../../pi/terminal.ts";
import type { ToolResult } from "../../pi/tool.ts";
import { createTextResult, type HostedTool, type ToolCall, type ToolGroup } from "../../pi/tool.ts";
import { createToolboxDeclaration, toolboxName } from "../../plan/toolbox-declaration.ts";
import type { Runtime } from "../runtime.ts";
import type { SkillSource } from "../search/entries.ts";
import { findTool } from "./find-tool.ts";
import { callWithHooks } from "./hooked-call.ts";

/** The arguments of `cratis_tools`, validated by Pi. */
type ToolboxRequest = { search?: string; call?: string; arguments?: Record<string, unknown> };

/** The tools with which Pi 1.x finds and calls deferred tools. */
const piDiscoveryTools = ["tool_search", "codemode"];

/** A session's tools: declares the direct ones to Pi, and serves the on-demand ones through `cratis_tools`. */
export class Toolbox {
  readonly facts: PiFacts;
  /** Returns the skills that a search can find. The skill kind sets it. */
  loadSkills: (() => Promise<SkillSource>) | undefined;
  readonly #runtime: Runtime;
  readonly #renderers: Renderers | undefined;
  readonly #groups: ToolGroup[] = [];
  readonly #deferredTools = new Map<string, HostedTool>();
  /** The API of the entry that registered `cratis_tools`. Only that entry can register it again. */
  #owner: ExtensionAPI | undefined;

  constructor(runtime: Runtime, facts: PiFacts, renderers: Renderers | undefined) {
    this.#runtime = runtime;
    this.facts = facts;
    this.#renderers = renderers;
  }

  declareTool(pi: ExtensionAPI, tool: HostedTool): void {
    pi.registerTool(this.#createDefinition(pi, tool));
  }

  addGroups(pi: ExtensionAPI, groups: ToolGroup[]): void {
    if (groups.length === 0) return;
    if (this.#groups.length === 0 && this.facts.supportsNestedCalls)
      pi.on("tool_call", (event, ctx) =>
        piDiscoveryTools.includes(event.toolName) ? this.#registerRequestedTools(event, ctx) : undefined,
      );
    this.#groups.push(...groups);
    this.declareSearch(pi);
  }

  /** Declares `cratis_tools`, or updates its list of groups. */
  declareSearch(pi: ExtensionAPI): void {
    if (!this.isNameAvailable(toolboxName)) return;
    this.#owner ??= pi;
    const owner = this.#owner;
    this.declareTool(owner, {
      ...createToolboxDeclaration(this.#groups),
      run: (args, call) => this.#handleRequest(owner, args, call),
    });
  }

  /** Returns false, and reports a problem once, if another extension has a tool named `name`. */
  isNameAvailable(name: string): boolean {
    const owner = this.facts.toolOwners.get(name);
    if (owner === undefined) return true;
    const cause = `This extension registers a tool named "${name}", so the @cratis/pi tool of that name is disabled.`;
    this.#runtime.reporter.reportProblem({
      code: "tool-name-taken",
      file: owner,
      cause,
      fix: "Remove the extension to use the @cratis/pi tool.",
    });
    return false;
  }

  #createDefinition(pi: ExtensionAPI, tool: HostedTool): ToolDefinition {
    const { toolHooks, lifetime } = this.#runtime;
    return toPiTool(toolHooks.protectTool(pi, tool), lifetime, this.#renderers);
  }

  async #handleRequest(pi: ExtensionAPI, request: Record<string, unknown>, call: ToolCall): Promise<ToolResult> {
    const { search, call: name, arguments: args = {}, ...unknownArguments } = request as ToolboxRequest;
    if (!name && !search && Object.keys({ ...args, ...unknownArguments }).length > 0)
      throw new Error(
        `${toolboxName} requires "search" or "call" at the top level: {"search": "words"} or {"call": "name", "arguments": {...}}.`,
      );
    if (!name) return createTextResult(await this.#search(pi, search ?? "", call));
    const [unknownKey] = Object.keys(unknownArguments);
    if (unknownKey)
      throw new Error(
        `Unknown parameter "${unknownKey}" for ${toolboxName}. Put the tool's arguments under "arguments".`,
      );
    const isDirect = !this.#groups.some((group) => group.ownsTool(name)) && pi.getActiveTools().includes(name);
    if (isDirect) throw new Error(`"${name}" is in your list of tools. Call it directly.`);
    const tool = await findTool(name, args, this.#groups, call);
    // An allowlist that names `cratis_tools` permits every on-demand tool, but Pi would filter this one out.
    if (
      !this.facts.supportsNestedCalls ||
      this.facts.allowlist.includes(toolboxName) ||
      this.facts.toolOwners.has(tool.name)
    ) {
      return callWithHooks(tool, args, call, this.#runtime.toolHooks);
    }
    this.#registerDeferred(pi, tool);
    return callThroughPi(tool.name, args, call);
  }

  async #search(pi: ExtensionAPI, query: string, call: ToolCall): Promise<string> {
    const { searchCapabilities } = await import("../search/search.ts");
    const sources = {
      groups: this.#groups,
      skills: await this.loadSkills?.(),
      plan: this.#runtime.workspace.plan,
      canDelegate: pi.getActiveTools().includes("subagent"),
    };
    return searchCapabilities(query, sources, call);
  }

  /** Pi rebuilds its whole tool registry for each registration, so a tool is registered only when first needed. */
  #registerDeferred(pi: ExtensionAPI, tool: HostedTool): void {
    if (this.#deferredTools.get(tool.name) === tool) return;
    this.#deferredTools.set(tool.name, tool);
    pi.registerTool({ ...this.#createDefinition(pi, tool), exposure: "deferred" });
  }

  /** Registers the on-demand tools that a call of one of `piDiscoveryTools` is about to look for. */
  async #registerRequestedTools({ toolCallId, input }: ToolCallEvent, ctx: ExtensionContext): Promise<undefined> {
    const owner = this.#owner;
    // Without `cratis_tools`, the user or an agent's definition has excluded the on-demand tools.
    if (!owner?.getActiveTools().includes(toolboxName)) return;
    const { findRequestedTools } = await import("./pi-discovery.ts");
    const signal = AbortSignal.any([this.#runtime.lifetime.signal, ...(ctx.signal ? [ctx.signal] : [])]);
    const call = { id: toolCallId, signal, progress() {}, ctx: ctx as ToolCall["ctx"] };
    for (const tool of await findRequestedTools({ ...input }, this.#groups, call))
      if (!this.facts.toolOwners.has(tool.name)) this.#registerDeferred(owner, tool);
  }
}
