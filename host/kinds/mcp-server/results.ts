import { isDeepStrictEqual } from "node:util";
import type { CallToolResult, ContentBlock, Progress } from "@modelcontextprotocol/client";
import { isRecord } from "../../base/json.ts";
import { ignoreErrors } from "../../base/problems.ts";
import type { Redactor } from "../../base/redactor.ts";
import { writeTemporaryFile } from "../../base/size-limit.ts";
import type { ToolResult } from "../../pi/tool.ts";

type ContentPart = ToolResult["content"][number];

const maxImageBytes = 2 * 2 ** 20;
const supportedImageTypes = /^image\/(png|jpeg|gif|webp)$/;

const createTextPart = (text: string): ContentPart => ({ type: "text", text });

/** Returns an image part if models support its type and size. Otherwise writes `data` to a file. */
async function convertBinary(data: string, mimeType = "application/octet-stream"): Promise<ContentPart> {
  const byteCount = Buffer.byteLength(data, "base64");
  if (supportedImageTypes.test(mimeType) && byteCount <= maxImageBytes) return { type: "image", data, mimeType };
  const file = await writeTemporaryFile(Buffer.from(data, "base64"), /\/([a-z\d]{1,4})\b/.exec(mimeType)?.[1] ?? "bin");
  return createTextPart(`[${mimeType}, ${byteCount} bytes, saved as ${file}]`);
}

function convertBlock(block: ContentBlock): ContentPart | Promise<ContentPart> {
  switch (block.type) {
    case "text":
      return createTextPart(block.text);
    case "image":
    case "audio":
      return convertBinary(block.data, block.mimeType);
    case "resource_link":
      return createTextPart(`[${block.name}](${block.uri}) ${block.description ?? ""}`.trim());
    case "resource": {
      const { resource } = block;
      return "text" in resource
        ? createTextPart(`${resource.uri}:\n${resource.text}`)
        : convertBinary(resource.blob, resource.mimeType);
    }
  }
}

/** Whether `texts` contain `structured`, or the value that frameworks wrap in an object such as `{ "result": ... }`. */
function isContainedInTexts(structured: unknown, texts: string[]): boolean {
  const wrappedValues = isRecord(structured) ? Object.values(structured) : [];
  const candidates = [structured, ...(wrappedValues.length === 1 ? wrappedValues : [])];
  const parsedTexts = texts.map((text) => ignoreErrors(() => JSON.parse(text)) ?? text);
  const shownValues = [...texts, ...parsedTexts, texts, parsedTexts];
  return texts.length > 0 && candidates.some((value) => shownValues.some((shown) => isDeepStrictEqual(shown, value)));
}

/** Appends `text` to the first part of `result` if that is text, and otherwise adds a text part before it. */
export function appendResultText(result: ToolResult, text: string): ToolResult {
  const [first, ...rest] = result.content;
  const content =
    first?.type === "text"
      ? [createTextPart(`${first.text}\n\n${text}`), ...rest]
      : [createTextPart(text), ...result.content];
  return { ...result, content };
}

/** Returns one text part followed by the images, because later text parts are treated as hook output. */
export async function convertResult(
  { content, structuredContent, isError }: CallToolResult,
  redactor?: Redactor,
): Promise<ToolResult> {
  const parts: ContentPart[] = [];
  for (const block of content) parts.push(await convertBlock(block));
  const images = parts.filter(({ type }) => type === "image");
  const texts = parts.flatMap((part) => (part.type === "text" && part.text) || []);
  if (structuredContent !== undefined && !isContainedInTexts(structuredContent, texts))
    texts.push(JSON.stringify(structuredContent));
  const text = texts.join("\n") || (images.length > 0 ? "See the image." : "No output.");
  const fullText = isError && redactor ? redactor.redactText(text) : text;
  return {
    content: [createTextPart(fullText), ...images],
    ...(structuredContent !== undefined && { details: { structuredContent } }),
    isError,
  };
}

export const formatProgress = ({ progress, total, message }: Progress): string =>
  `${message ?? "Working"} (${progress}${total === undefined ? "" : `/${total}`})`;
