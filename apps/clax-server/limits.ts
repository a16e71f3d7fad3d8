import { truncateCodePoints } from "../../capabilities/clax/protocol/limits.ts";
import { throwHttpError } from "./http/errors.ts";

export const isWithinLength = (text: string, maxLength: number): boolean =>
  truncateCodePoints(text, maxLength) === text;

export function checkLength(
  name: string,
  text: string | null | undefined,
  maxLength: number,
  code = `${name}_too_long`,
): void {
  if (text && !isWithinLength(text, maxLength))
    throwHttpError(400, code, `${name} exceeds ${maxLength} characters. Shorten it.`);
}

/** Returns whether `value` nests at most `maxDepth` levels. A scalar counts as one level. */
export function isWithinDepth(value: unknown, maxDepth: number): boolean {
  if (maxDepth < 1) return false;
  return (
    typeof value !== "object" ||
    value === null ||
    Object.values(value).every((child) => isWithinDepth(child, maxDepth - 1))
  );
}

export const clampNumber = (value: number, minimum: number, maximum: number): number =>
  Math.min(Math.max(value, minimum), maximum);
