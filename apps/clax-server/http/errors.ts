import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { JsonObject } from "../../../capabilities/clax/protocol/wire.ts";

/** Sent as `{ error: { code, message, ...details } }`. Throwing it inside a transaction causes a rollback. */
export class HttpError extends Error {
  readonly status: ContentfulStatusCode;
  readonly code: string;
  readonly details: JsonObject;

  constructor(status: ContentfulStatusCode, code: string, message: string, details: JsonObject = {}) {
    super(message);
    this.status = status;
    this.code = code;
    this.details = details;
  }
}

export function throwHttpError(...parameters: ConstructorParameters<typeof HttpError>): never {
  throw new HttpError(...parameters);
}

export function throwNotFound(resource: string, details?: JsonObject): never {
  throwHttpError(404, "not_found", `There is no ${resource}.`, details);
}
