import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { createLineFinder, type JsonPath } from "./json-locations.ts";
import { ProblemError, type SourceLocation } from "./problems.ts";
import { getLineNumber, readText } from "./text.ts";

export type { JsonPath };

export interface JsonFile {
  file: string;
  value: unknown;
  /** Returns the location of the value at `path`, or of its nearest existing ancestor. */
  at(path: JsonPath): SourceLocation;
}

export interface ParsedJsonFile extends JsonFile {
  text: string;
}

export function parseJson(file: string, text: string): unknown {
  const errors: ParseError[] = [];
  const throwInvalidJson = (cause: string, line: number, fix = "Correct the JSON there."): never => {
    throw new ProblemError({ code: "invalid-json", file, line, cause, fix });
  };
  if (text.trim() === "") throwInvalidJson("The file is empty.", 1, "Write a JSON object in it, or delete it.");
  let value: unknown;
  try {
    // Cloning removes any prototype that a "__proto__" key has set.
    value = structuredClone(parse(text, errors, { allowTrailingComma: true }));
  } catch {
    throwInvalidJson("The JSON is nested too deeply.", 1);
  }
  const [firstError] = errors;
  if (!firstError) return value;
  const conflictOffset = text.search(/^<{7} /m);
  if (conflictOffset >= 0)
    throwInvalidJson("The file has a merge conflict.", getLineNumber(text, conflictOffset), "Resolve it.");
  const description = printParseErrorCode(firstError.error).replace(/\B[A-Z]/g, " $&");
  return throwInvalidJson(
    `The file is not valid JSON: ${description.toLowerCase()}.`,
    getLineNumber(text, firstError.offset),
  );
}

/** Reads JSON that may have comments and trailing commas. Throws an error that names file, line and fix. */
export function readJson(file: string): ParsedJsonFile {
  const text = readText(file);
  let findLine: ((path: JsonPath) => number) | undefined;
  const at = (path: JsonPath): SourceLocation => {
    findLine ??= createLineFinder(text);
    return { file, line: findLine(path) };
  };
  return { file, text, value: parseJson(file, text), at };
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);
