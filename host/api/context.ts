import type {
  ExtensionAPI,
  ExtensionCommandContext,
  ExtensionContext,
  ExtensionToolContext,
} from "@earendil-works/pi-coding-agent";
import type { KindName } from "../../manifest/types.ts";
import type { ProfileSelection } from "../plan/profiles.ts";
import type { Capability, MarkdownKind } from "../plugins/capability.ts";

export type NoticeLevel = "info" | "warning" | "error";

/** The context of every module, in Pi and in a shell. */
export interface BaseContext<Options = Record<string, unknown>> {
  /** The working directory, with symbolic links resolved. */
  cwd: string;
  projectRoot: string;
  /** Pi's own directory for this user. */
  agentDir: string;
  /** The environment for programs that the module starts. In a subagent, it may differ from `process.env`. */
  env: NodeJS.ProcessEnv;
  /** The capability's options: the valid values from `ai.json`, merged over the defaults. */
  options: Options;
  profiles: ProfileSelection;
  /** Aborted when this call is cancelled or times out, or the session ends. */
  signal: AbortSignal;
  /** Aborted when the session ends. Use it for work that outlives the call. */
  sessionSignal: AbortSignal;
  /** Shows `message` to the user once. Without a UI, only warnings and errors are shown, on standard error. */
  notify(message: string, level?: NoticeLevel): void;
  /** Reports progress. In a tool, `message` replaces the previous one and is not sent to the model. */
  progress(message: string, details?: unknown): void;
  /**
   * Returns this session's result of `create`, calling it on first use. Keep state here and not in module variables,
   * which a packaged module shares with other sessions.
   */
  state<State>(create: (context: this) => State): State;
  /** Runs `cleanup` when the session ends, after running calls have stopped, in reverse order, for 7 s at most. */
  onShutdown(cleanup: () => unknown): void;
  /** The active capabilities of a kind, from every plugin. */
  capabilities<Kind extends KindName>(kind: Kind): readonly Capability<Kind>[];
  /** Returns the current body of a Markdown capability, without its front matter. */
  textOf(capability: Capability<MarkdownKind>): string;
  /** Returns the path at which the model should read `skill`: a copy if it has placeholders or needs normalizing. */
  prepareSkillFile(skill: Capability<"skill">): string;
  /** Whether `capability` needs no consent or still has it. Call this immediately before using the capability. */
  mayRun(capability: Capability): boolean;
  /** Whether the user has consented to the current content of `file`, which is listed under `needsConsent`. */
  hasConsent(file: string): boolean;
  /** In `/cratis stats`, counts `chars` of the text that this call returns for the capability `id`, not for the caller. */
  recordDelivery(id: string, chars: number): void;
  /** With `CRATIS_DEBUG=1`, logs `decision` about the capability `id`. The text must contain no secret. */
  logDecision(id: string, decision: string): void;
}

/** The context of a hook or a service. */
export interface Context<Options = Record<string, unknown>> extends BaseContext<Options> {
  /** Pi's own context. */
  pi: ExtensionContext;
  /** Pi's extension API, to send messages for example. */
  piApi: ExtensionAPI;
}

export interface ToolContext<Options = Record<string, unknown>> extends Context<Options> {
  pi: ExtensionToolContext;
  /** Pi's id for this call, and the tool's name. */
  call: { id: string; name: string };
}

/** The context of a command. `pi`, `piApi` and `argumentText` are undefined when it runs from a shell. */
export interface CommandContext<Options = Record<string, unknown>> extends BaseContext<Options> {
  pi?: ExtensionCommandContext;
  piApi?: ExtensionAPI;
  /** The text after the command's name, as typed: with its quotes and whitespace. */
  argumentText?: string;
}
