import type { ValidationError } from "../../base/schema.ts";

export const createInvalidValueErrors = (path: string[], cause: string, fix: string): ValidationError[] => [
  { path, code: "invalid-value", cause, fix },
];
