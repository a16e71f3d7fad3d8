import type { Transport } from "@modelcontextprotocol/client";
import { messageOf } from "../../base/problems.ts";
import type { Redactor } from "../../base/redactor.ts";
import { truncateText } from "../../base/truncate.ts";

const maxCauseChars = 1000;

/** The server requires an OAuth login, or a scope that the login lacks. */
export class LoginRequiredError extends Error {}

/** The server has rejected a request because it does not know the HTTP session. */
export class SessionExpiredError extends Error {}

/** The process or HTTP endpoint of one server instance. */
export interface ServerChannel {
  /** Imports the client library, which takes about as long as a server takes to start. Replaces an earlier transport. */
  createTransport(): Promise<Transport>;
  /** The directory to send as the MCP root, if it is not the server's working directory. */
  readonly root?: string;
  /** Whether a transport error outside a request may be the only indication that the server has stopped. */
  readonly canCloseSilently?: boolean;
  /** Formats a failure with the command or URL. A known exit reason replaces `cause`. */
  formatFailure(cause: string): string;
  /** Resolves when the process tree or HTTP session has ended. Never rejects. */
  close(): Promise<void>;
}

/**
 * Includes `error.cause`, where `fetch` puts the reason. Truncates, because an HTTP error contains the response body.
 */
export function formatErrorCause(error: unknown, redactor?: Redactor): string {
  const text = [error, (error instanceof Error && error.cause) || []].flat().map(messageOf).join(": ");
  return truncateText(redactor?.redactText(text) ?? text, maxCauseChars);
}
