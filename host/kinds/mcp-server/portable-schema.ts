import { isDeepStrictEqual } from "node:util";
import { Pointer } from "typebox/schema";
import { isRecord } from "../../base/json.ts";
import type { HostedTool } from "../../pi/tool.ts";

type Schema = Record<string, unknown>;

const maxNameLength = 64;
const portableNamePattern = /^[\w.-]{1,64}$/;

const listBranches = (value: unknown): Schema[] => (Array.isArray(value) ? value.filter(isRecord) : []);
const getRequired = ({ required }: Schema): string[] => (Array.isArray(required) ? required : []);

/** Returns `root` and the schemas that it combines, each once. `keywords` selects the combinators to follow. */
function collectSchemas(root: Schema, keywords: string[]): Schema[] {
  const schemas = new Set([root]);
  for (const schema of schemas) {
    const { $ref } = schema;
    const target = typeof $ref === "string" && $ref.startsWith("#/") && Pointer.Get(root, decodeURI($ref.slice(1)));
    for (const branch of listBranches([target, ...keywords.flatMap((keyword) => schema[keyword])])) schemas.add(branch);
  }
  return [...schemas];
}

function mergeProperties(schemas: Schema[]): Map<string, unknown> {
  const variants = new Map<string, unknown[]>();
  for (const [name, property] of schemas.flatMap(({ properties }) => Object.entries(properties ?? {}))) {
    const known = variants.getOrInsert(name, []);
    if (!known.some((variant) => isDeepStrictEqual(variant, property))) known.push(property);
  }
  return new Map(variants.entries().map(([name, known]) => [name, known.length === 1 ? known[0] : { anyOf: known }]));
}

/** Maps each of `names` that providers reject to an unused one that they accept. */
function assignAliases(names: string[]): Map<string, string> {
  const usedNames = new Set(names);
  const aliases = new Map<string, string>();
  for (const name of names.filter((candidate) => !portableNamePattern.test(candidate))) {
    const stem = name.replace(/[^\w.-]/g, "_").slice(0, maxNameLength - 5) || "_";
    let alias = stem;
    for (let suffix = 2; usedNames.has(alias); suffix++) alias = `${stem}${suffix}`;
    usedNames.add(alias);
    aliases.set(name, alias);
  }
  return aliases;
}

/**
 * Rewrites the parameters of `tool` for providers that reject a whole request for a combinator at the root of a schema,
 * or for a parameter name such as `$vectorSearch`. The server receives its own names, and checks the combinators.
 */
export function toPortableTool(tool: HostedTool): HostedTool {
  const root = tool.parameters as Schema;
  const { anyOf, oneOf, allOf, not, $ref, enum: values, ...schema } = root;
  const properties = mergeProperties(collectSchemas(root, ["allOf", "anyOf", "oneOf"]));
  const aliases = assignAliases([...properties.keys()]);
  if (aliases.size === 0 && ![anyOf, oneOf, allOf, not, $ref, values].some(Boolean)) return tool;

  const getAlias = (name: string): string => aliases.get(name) ?? name;
  const originalNames = new Map(aliases.entries().map(([name, alias]) => [alias, name]));
  const alternatives = listBranches(anyOf ?? oneOf).map((branch) => getRequired(branch).map(getAlias).join(" and "));
  const hasAlternatives = alternatives.length > 0 && alternatives.every(Boolean);
  return {
    ...tool,
    description: tool.description + (hasAlternatives ? `\nRequires: ${alternatives.join("; or ")}.` : ""),
    parameters: {
      ...schema,
      properties: Object.fromEntries(properties.entries().map(([name, property]) => [getAlias(name), property])),
      required: [...new Set(collectSchemas(root, ["allOf"]).flatMap(getRequired))].map(getAlias),
    },
    run: (args, call) =>
      tool.run(
        Object.fromEntries(Object.entries(args).map(([name, value]) => [originalNames.get(name) ?? name, value])),
        call,
      ),
  };
}
