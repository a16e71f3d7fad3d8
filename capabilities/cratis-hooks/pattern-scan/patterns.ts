import { existsSync } from "node:fs";
import { join } from "node:path";
import { type BaseContext, messageOf } from "@cratis/pi";
import { readValidatedJson } from "../files.ts";
import packaged from "./cratis-patterns.json" with { type: "json" };

/** An entry of `cratis-patterns.json`. docs/guards.md describes the fields. */
export interface Pattern {
  id: string;
  pattern: string;
  message: string;
  rule?: string;
  paths?: string[];
  exclude_paths?: string[];
  requires_in_file?: string[];
  absent_in_file?: string[];
  join_lines?: number;
  within_type_attribute?: string;
  enabled?: boolean;
}

type PatternPatch = Partial<Pattern> & Pick<Pattern, "id">;

const localPatternsFile = ".cratis/ai/hooks/scripts/cratis-patterns.local.json";

const stringSchema = { type: "string" };
const stringArraySchema = { type: "array", items: { type: "string", minLength: 1 } };
const properties = {
  id: stringSchema,
  pattern: stringSchema,
  message: stringSchema,
  rule: stringSchema,
  paths: stringArraySchema,
  exclude_paths: stringArraySchema,
  requires_in_file: stringArraySchema,
  absent_in_file: stringArraySchema,
  join_lines: { type: "integer", minimum: 1, maximum: 50 },
  within_type_attribute: stringSchema,
  enabled: { type: "boolean" },
};
const schema = {
  type: "object",
  required: ["patterns"],
  properties: { patterns: { type: "array", items: { type: "object", required: ["id"], properties } } },
};

export const isPackaged = (pattern: Pattern): boolean => (packaged.patterns as Pattern[]).includes(pattern);

/**
 * Returns the enabled patterns. A project entry overrides fields of the pattern with the same `id`, or adds a pattern.
 */
export function loadPatterns({ projectRoot, notify }: BaseContext): Pattern[] {
  const readPatterns = (file: string): PatternPatch[] | undefined => {
    try {
      return readValidatedJson<{ patterns: PatternPatch[] }>(file, schema).patterns;
    } catch (error) {
      notify(`The pattern scan skipped ${file}: ${messageOf(error)}`, "warning");
      return undefined;
    }
  };
  const replacementFile = process.env.CRATIS_HOOKS_PATTERNS;
  const base: PatternPatch[] = (replacementFile && readPatterns(replacementFile)) || packaged.patterns;
  const merged = new Map(base.map((pattern) => [pattern.id, pattern]));
  const localFile = join(projectRoot, localPatternsFile);
  for (const patch of (existsSync(localFile) && readPatterns(localFile)) || [])
    merged.set(patch.id, { ...merged.get(patch.id), ...patch });

  return [...merged.values()].filter((entry): entry is Pattern => {
    if (entry.enabled === false) return false;
    if (entry.pattern && entry.message) return true;
    notify(`Scan pattern "${entry.id}" was skipped: "pattern" and "message" are both required.`, "warning");
    return false;
  });
}
