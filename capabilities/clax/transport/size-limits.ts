import { throwClaxError } from "./errors.ts";

/** A size limit of the server, and the error code that it returns when the limit is exceeded. */
export interface SizeLimit {
  bytes: number;
  code: string;
}

export const createBodyLimit = (bytes: number): SizeLimit => ({ bytes, code: "body_too_large" });

export function checkSize(subject: string, size: number, { bytes, code }: SizeLimit): void {
  if (size > bytes) throwClaxError(code, `${subject} has ${size} bytes, and the limit is ${bytes}. Make it smaller.`);
}
