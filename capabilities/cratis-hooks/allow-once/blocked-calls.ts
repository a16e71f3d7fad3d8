import { type BaseContext, commandOf, type ToolEvent } from "@cratis/pi";

type CallEvent = ToolEvent & { toolCallId?: string };

interface BlockedCall {
  /** The tool's name with its command or arguments. A repeated call has the same text. */
  text: string;
  cause: string;
}

const formatCall = (event: ToolEvent): string =>
  `${event.toolName}: ${commandOf(event) ?? JSON.stringify(event.input)}`;

/** Kept only in the session's memory, where no tool call can change it. */
class BlockedCalls {
  latest: BlockedCall | undefined;
  #allowed: { text: string; toolCallId?: string } | undefined;

  record(event: ToolEvent, cause: string): void {
    this.latest = { text: formatCall(event), cause };
  }

  allow({ text }: BlockedCall): void {
    this.#allowed = { text };
    this.latest = undefined;
  }

  /** The first matching call consumes the permission, which then holds for that call in every guard. */
  consumePermission(event: CallEvent): boolean {
    if (this.#allowed?.text !== formatCall(event)) return false;
    this.#allowed.toolCallId ??= event.toolCallId;
    return this.#allowed.toolCallId === event.toolCallId;
  }
}

const createBlockedCalls = (): BlockedCalls => new BlockedCalls();

export const getBlockedCalls = (context: BaseContext): BlockedCalls => context.state(createBlockedCalls);
