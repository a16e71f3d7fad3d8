import { join } from "node:path";
import { readSmallFile } from "../files.ts";

export interface FileLines {
  all: string[];
  /** `all`, with each comment line replaced by an empty string. */
  code: string[];
}

/** A written file. Its lines are read when a pattern first needs them. */
export interface ScannedFile {
  /** Relative to the project root. */
  path: string;
  getLines(): FileLines;
}

const commentLinePattern = /^\s*(\/\/|\/\*|\*)/;
/** In Markdown, a line that starts with `*` is a list item, not a comment. */
const markdownFilePattern = /\.mdx?$/i;

function readLines(file: string): FileLines {
  const text = readSmallFile(file) ?? "";
  const all = text === "" || text.includes("\0") ? [] : text.split("\n");
  return {
    all,
    code: markdownFilePattern.test(file) ? all : all.map((line) => (commentLinePattern.test(line) ? "" : line)),
  };
}

export function createScannedFile(path: string, projectRoot: string): ScannedFile {
  let lines: FileLines | undefined;
  return { path, getLines: () => (lines ??= readLines(join(projectRoot, path))) };
}
