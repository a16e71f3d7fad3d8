import type { ArgumentsOf } from "@cratis/pi";
import type { Project, ProjectChanges, ProjectIndex } from "./project-index.ts";

const stringSchema = { type: "string" } as const;
const stringArraySchema = { type: "array", items: { type: "string", minLength: 1 } } as const;
const booleanSchema = { type: "boolean" } as const;

const gateSchema = {
  type: "object",
  properties: {
    id: { type: "string", minLength: 1 },
    description: stringSchema,
    enabled: booleanSchema,
    changed: stringArraySchema,
    excludeChanged: stringArraySchema,
    command: { type: "array", items: stringSchema, minItems: 1 },
    requires: {
      type: "object",
      properties: { commands: stringArraySchema, paths: stringArraySchema, packageScripts: stringArraySchema },
      additionalProperties: false,
    },
    workingDirectory: stringSchema,
    workingDirectoryFrom: stringArraySchema,
    timeoutSeconds: { type: "integer", minimum: 1, maximum: 86_400 },
    timeoutHint: stringSchema,
  },
  required: ["id"],
  additionalProperties: false,
} as const;

export const gatesFileSchema = {
  type: "object",
  properties: {
    $schema: stringSchema,
    $comment: {},
    description: stringSchema,
    enabled: booleanSchema,
    failFast: booleanSchema,
    maxOutputLines: { type: "integer", minimum: 1 },
    base: { type: "string", minLength: 1 },
    ignoreChanged: stringArraySchema,
    gates: { type: "array", items: gateSchema },
  },
  additionalProperties: false,
} as const;

export type GatesFile = ArgumentsOf<typeof gatesFileSchema>;
export type GatePatch = ArgumentsOf<typeof gateSchema>;

export interface Gate extends GatePatch {
  command: string[];
  /** Replaces the lookup by `workingDirectoryFrom`. Returns the projects that check `file`. */
  findProjects?(file: string, index: ProjectIndex, gate: Gate): Project[];
  /** Replaces `command`, or returns the reason that the gate does not apply to `project`. */
  createCommand?(project: ProjectChanges, index: ProjectIndex): string[] | string;
  /** Alternative package scripts, of which the first that exists runs. */
  scripts?: string[];
  /** Set if a patch moved the gate to a `workingDirectory` but kept its `changed`, which then matches too much. */
  coversOnlyDirectory?: boolean;
}
