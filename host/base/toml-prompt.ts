import { parse, TomlError } from "smol-toml";
import type { Markdown } from "./markdown.ts";
import { ProblemError, toSentence } from "./problems.ts";
import { readText } from "./text.ts";

/** Reads a Gemini CLI command. Its `prompt` is the body, and its other keys are the front matter. */
export function readTomlPrompt(file: string): Markdown {
  try {
    const { prompt, ...frontMatter } = parse(readText(file));
    if (typeof prompt === "string") return { file, frontMatter, body: prompt.trim(), isNormalized: false };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = toSentence(error.message.replace(/\n.*/s, ""));
    throw new ProblemError({ code: "invalid-value", file, line: error.line, cause, fix: "Correct the TOML there." });
  }
  throw new ProblemError({
    code: "invalid-value",
    file,
    cause: '"prompt" must be a string.',
    fix: "Add or correct it.",
  });
}
