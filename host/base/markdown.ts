import { readFileSync } from "node:fs";
import matter from "gray-matter";
import { isRecord } from "./json.ts";
import { normalizeFrontMatter } from "./normalize-front-matter.ts";
import { messageOf, ProblemError, toSentence } from "./problems.ts";
import { assertReadable, assertUnicode, decodeText, getLineNumber } from "./text.ts";

export interface Markdown {
  file: string;
  frontMatter: Record<string, unknown>;
  /** The text below the front matter. */
  body: string;
  /** Whether the file is already plain UTF-8 with strict YAML, so that Pi parses it identically. */
  isNormalized: boolean;
}

function rejectScript(): never {
  throw new Error("JavaScript front matter is not supported");
}

// By default gray-matter evaluates `---js` front matter.
const yamlOnlyOptions = { engines: { js: rejectScript, javascript: rejectScript } };

/** Reads a Markdown file and its YAML front matter. Throws an error that names file, line and fix. */
export function readMarkdown(file: string): Markdown {
  assertReadable(file);
  const bytes = readFileSync(file);
  assertUnicode(file, bytes);
  const originalText = decodeText(bytes);
  const text = normalizeFrontMatter(originalText);
  try {
    const { data, content } = matter(text, yamlOnlyOptions);
    if (!isRecord(data)) throw new Error("expected `key: value` lines");
    const isNormalized = bytes.toString().replaceAll("\r\n", "\n") === text;
    return { file, frontMatter: data, body: content.trim(), isNormalized };
  } catch (error) {
    const { reason = messageOf(error), mark } = error as { reason?: string; mark?: { line: number } };
    throw new ProblemError({
      code: "invalid-front-matter",
      file,
      line: getLineNumber(originalText, originalText.indexOf("---")) + (mark?.line ?? 0),
      cause: toSentence(`The front matter is not valid YAML: ${reason}`),
      fix: "Correct it; a value that contains a colon needs quotes.",
    });
  }
}
