import { existsSync } from "node:fs";
import { join } from "node:path";
import type { BaseContext } from "@cratis/pi";
import { readValidatedJson } from "../files.ts";
import { localCatalogFile, replacementVariable } from "./catalog-files.ts";
import packaged from "./cratis-store-mutations.json" with { type: "json" };

const commandLists = ["readOnly", "mutating"] as const;
const optionLists = ["helpOptions", "versionOptions", "flagOptions", "valueOptions"] as const;

export interface ListedCommand {
  command: string;
  effect?: string;
}

/** The known commands and options of one Cratis CLI command group. */
export type Catalog = { group: string } & Record<(typeof commandLists)[number], ListedCommand[]> &
  Record<(typeof optionLists)[number], string[]>;

const stringSchema = { type: "string", minLength: 1 };
const listedCommandSchema = {
  type: "object",
  required: ["command"],
  properties: { command: stringSchema, effect: stringSchema },
};
const properties = {
  group: stringSchema,
  ...Object.fromEntries(commandLists.map((list) => [list, { type: "array", items: listedCommandSchema }])),
  ...Object.fromEntries(optionLists.map((list) => [list, { type: "array", items: stringSchema }])),
};

export const packagedGroup = packaged.group;

/**
 * Extra `mutating` commands only make the guard stricter. Every other list can allow a command, so it needs consent.
 */
function readLocalAdditions(context: BaseContext): Partial<Catalog> {
  const file = join(context.projectRoot, localCatalogFile);
  if (!existsSync(file)) return {};
  const local = readValidatedJson<Partial<Catalog>>(file, { type: "object", properties });
  return context.hasConsent(localCatalogFile) ? local : { mutating: local.mutating };
}

/** Returns the lowercased catalog with the project's additions. Throws if a file is missing or invalid. */
export function loadCatalog(context: BaseContext): Catalog {
  const replacementFile = process.env[replacementVariable];
  const schema = { type: "object", properties, required: Object.keys(properties) };
  const base: Catalog = replacementFile ? readValidatedJson(replacementFile, schema) : packaged;
  const local = readLocalAdditions(context);
  const normalizeWords = (words: string): string => words.trim().toLowerCase().replace(/\s+/g, " ");
  const catalog = { ...base, group: normalizeWords(base.group) };
  for (const list of optionLists) catalog[list] = [...base[list], ...(local[list] ?? [])].map(normalizeWords);
  for (const list of commandLists) {
    catalog[list] = [...base[list], ...(local[list] ?? [])].map((entry) => ({
      ...entry,
      command: normalizeWords(entry.command),
    }));
  }
  return catalog;
}
