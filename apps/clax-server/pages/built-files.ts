import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Context } from "hono";
import { getMimeType } from "hono/utils/mime";
import { getPackagedServer } from "../../../capabilities/clax/protocol/embedded.ts";

/** Sends a file from dist/viewer. The caller must validate a `name` that comes from a request. */
export async function sendBuiltFile(context: Context, name: string): Promise<Response> {
  const text = await readFile(join(dirname(getPackagedServer().entry), "viewer", name), "utf8");
  return context.body(text, 200, { "content-type": getMimeType(name) ?? "text/plain" });
}
