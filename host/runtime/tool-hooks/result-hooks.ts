import { isDeepStrictEqual } from "node:util";
import type { ExtensionContext, ToolResultEvent, ToolResultEventResult } from "@earendil-works/pi-coding-agent";
import { limitText, maxTextChars } from "../../base/size-limit.ts";
import { createTextResult, getResultText, type ToolResult } from "../../pi/tool.ts";
import type { HookHandler } from "./call-hooks.ts";

export type Content = ToolResult["content"];

/** More appended parts than this count as one text, so that many small parts cannot exceed the size limit. */
const maxAppendedParts = 64;

/** A result, and how many of its parts are the tool's own. Hooks have appended the others. */
export interface ResultDraft {
  event: ToolResultEvent;
  ownPartCount: number;
}

/** Applies each hook's patch to `draft`, by Pi's rules. */
export async function runResultHooks(hooks: HookHandler[], draft: ResultDraft, ctx: ExtensionContext): Promise<void> {
  const { event } = draft;
  for (const hook of hooks) {
    const patch = ((await hook(event, ctx)) ?? {}) as ToolResultEventResult;
    const { content } = patch;
    if (content) {
      const isAppended = (): boolean => event.content.every((part, index) => isDeepStrictEqual(part, content[index]));
      if (content.length !== event.content.length && !isAppended()) draft.ownPartCount = content.length;
      // Unless the patch repeats it, structured content may no longer match the text.
      event.structuredContent = undefined;
    }
    for (const key of ["content", "details", "structuredContent", "isError", "usage"] as const) {
      if (patch[key] !== undefined) Object.assign(event, { [key]: patch[key] });
    }
  }
}

export const countChars = (content: Content): number =>
  content.reduce((sum, part) => sum + (part.type === "text" ? part.text.length : 0), 0);

/** Replaces the text parts with one preview if they exceed the size limit by more than `exemptChars`. */
export async function limitContent(content: Content, exemptChars = 0): Promise<Content> {
  if (countChars(content) <= maxTextChars + exemptChars) return content;
  const preview = createTextResult(await limitText(getResultText({ content })));
  return [...preview.content, ...content.filter(({ type }) => type !== "text")];
}

export async function limitAppendedParts(parts: Content): Promise<Content> {
  if (parts.length > maxAppendedParts) return limitContent(parts);
  return (await Promise.all(parts.map((part) => limitContent([part])))).flat();
}
