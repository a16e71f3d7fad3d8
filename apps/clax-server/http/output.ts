import type { Context } from "hono";

/** Sends a stored file from the API's origin. The CSP sandbox gives it an opaque origin and disables scripts. */
export function sendSandboxedFile(
  c: Context,
  { bytes, content_type }: { bytes: Buffer; content_type: string },
): Response {
  return c.body(bytes as Uint8Array<ArrayBuffer>, 200, {
    "content-type": content_type,
    "content-security-policy": "sandbox",
  });
}
