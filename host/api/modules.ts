import type {
  BeforeAgentStartEventResult,
  ExtensionEvent,
  InputEventResult,
  ToolCallEventResult,
  ToolResultEventResult,
  UserBashEventResult,
} from "@earendil-works/pi-coding-agent";
import type { FromSchema as FromJsonSchema, JSONSchema } from "json-schema-to-ts";
import type { HookEvent } from "../../manifest/types.ts";
import type { CommandResult } from "../pi/command.ts";
import type { ToolResult } from "../pi/tool.ts";
import type { CommandContext, Context, ToolContext } from "./context.ts";

export type { CommandResult, ToolResult };

type DefaultOptions = Record<string, unknown>;
type Awaitable<Value> = Value | Promise<Value>;
// biome-ignore lint/suspicious/noConfusingVoidType: lets a module end without a return statement
type Nothing = void | undefined;

/** The type of a tool's arguments. Pi does not fill in defaults, so a parameter that has one stays optional. */
export type ArgumentsOf<Schema extends JSONSchema> = FromJsonSchema<Schema, { keepDefaultedPropertiesOptional: true }>;

/** The type of a capability's options, whose defaults are filled in. */
export type OptionsOf<Schema extends JSONSchema> = FromJsonSchema<Schema>;

/** Returns a string, any JSON value or a {@link ToolResult}. To fail, throw, or set `isError`. */
export type ToolModule<Arguments = Record<string, unknown>, Options = DefaultOptions> = (
  args: Arguments,
  context: ToolContext<Options>,
) => unknown;

/** The members of `agent_before_settle` that both Pi versions have. */
export interface SettleEvent {
  type: "agent_before_settle";
  /** Whether a hook has already continued this prompt's run. */
  isContinuation: boolean;
}

/** With `continue`, the model gets `message` and works on. */
export interface SettleResult {
  continue: boolean;
  message: string;
}

interface HookResults {
  agent_before_settle: SettleResult;
  tool_call: ToolCallEventResult;
  tool_result: ToolResultEventResult;
  input: InputEventResult;
  before_agent_start: BeforeAgentStartEventResult;
  user_bash: UserBashEventResult;
}

/** Returns the result type of Pi's event, such as `{ block: true, reason }`, or nothing. */
export type HookModule<Event extends HookEvent = HookEvent, Options = DefaultOptions> = (
  event: Event extends SettleEvent["type"] ? SettleEvent : Extract<ExtensionEvent, { type: Event }>,
  context: Context<Options>,
) => Awaitable<(Event extends keyof HookResults ? HookResults[Event] : object) | Nothing>;

/** Receives the arguments after the command's name, and returns the output to show. */
export type CommandModule<Options = DefaultOptions> = (
  args: string[],
  context: CommandContext<Options>,
) => Awaitable<string | CommandResult | Nothing>;

/** Starts with the session and is not awaited. It may run until `context.signal` is aborted. */
export type ServiceModule<Options = DefaultOptions> = (context: Context<Options>) => Awaitable<Nothing>;
