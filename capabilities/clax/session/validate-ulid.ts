import { isUlid } from "../protocol/ids.ts";
import { truncateCodePoints } from "../protocol/limits.ts";
import { throwInvalidArgs } from "../transport/errors.ts";

/** Returns `value` if it is a ULID, and so safe in a route. `name` is the argument named in the error. */
export const validateUlid = (name: string, value: string): string =>
  isUlid(value)
    ? value
    : throwInvalidArgs(
        `${name} must be a 26-character ULID from Clax, but is ${JSON.stringify(truncateCodePoints(value, 200))}.`,
      );
