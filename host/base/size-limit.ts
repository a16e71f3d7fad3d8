import { writeFile } from "node:fs/promises";
import { messageOf } from "./problems.ts";
import { createOutputPath } from "./temporary-files.ts";
import { truncateText } from "./truncate.ts";

/** The size limit of each text that a capability sends to the model. */
export const maxTextChars: number = 32 * 1024;
const previewChars = 8 * 1024;

/** Writes to the directory that Pi uses for long shell output, with permissions for the owner only. */
export async function writeTemporaryFile(content: string | Buffer, extension: string): Promise<string> {
  const file = createOutputPath(extension);
  await writeFile(file, content, { mode: 0o600, flag: "wx" });
  return file;
}

/** Returns `text`, or its start and the path of a file with all of it if it is longer than the limit. Never rejects. */
export async function limitText(text: string): Promise<string> {
  if (text.length <= maxTextChars) return text;
  const location = await writeTemporaryFile(text, "txt").then(
    (file) => `are in ${file}`,
    (error: unknown) => `could not be saved: ${messageOf(error)}`,
  );
  return `${truncateText(text, previewChars)}\n\n[Truncated. All ${text.length} characters ${location}]`;
}
