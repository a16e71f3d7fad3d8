import { messageOf } from "@cratis/pi";

export interface ErrorBody extends Record<string, unknown> {
  code: string;
  message: string;
}

/** An error in the form that the model receives. `status` is set if it came from an HTTP response. */
export class ClaxError extends Error {
  readonly body: ErrorBody;
  readonly status: number | undefined;

  constructor(body: ErrorBody, status?: number) {
    super(body.message);
    this.body = body;
    this.status = status;
  }

  withFields(fields: object): ClaxError {
    return new ClaxError({ ...this.body, ...fields }, this.status);
  }
}

/** No connection was established, so the request is safe to retry. */
export class NotConnectedError extends ClaxError {}

export function throwClaxError(code: string, message: string, fields: object = {}): never {
  throw new ClaxError({ code, message, ...fields });
}

export function throwInvalidArgs(message: string): never {
  throwClaxError("invalid_args", message);
}

export const createCancelledError = (): ClaxError =>
  new ClaxError({ code: "cancelled", message: "The Clax request was cancelled." });

export const toClaxError = (error: unknown, code = "internal"): ClaxError =>
  error instanceof ClaxError ? error : new ClaxError({ code, message: messageOf(error) });

export const hasErrorCode = (error: unknown, ...codes: string[]): error is ClaxError =>
  error instanceof ClaxError && codes.includes(error.body.code);

/** Returns a `catch` handler that rethrows the error with `fields` added to its body. */
export const rethrowWithFields =
  (fields: object) =>
  (error: unknown): never => {
    throw toClaxError(error).withFields(fields);
  };
