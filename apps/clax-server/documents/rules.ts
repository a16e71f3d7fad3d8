import * as v from "valibot";
import { isPathSegment } from "../../../capabilities/clax/protocol/document-paths.ts";
import type { JsonObject } from "../../../capabilities/clax/protocol/wire.ts";
import { parseInput } from "../schemas.ts";
import { hasDuplicates } from "../text.ts";

export const accessLevels = ["public", "view", "interact", "admin", "owner"] as const;
export type Level = (typeof accessLevels)[number];

export interface Principal {
  level: Level;
  viewerId: string | null;
}

export interface Rule {
  path: string;
  read?: Level;
  write?: Level;
}

const selfPlaceholder = "{self}";
const defaultLevels = { read: "view", write: "interact" } as const;

export const getLevelRank = (level: Level): number => accessLevels.indexOf(level);
const splitSegments = (path: string): string[] => (path === "" ? [] : path.split("/"));
const getSelfPrefixes = (rules: Rule[]): string[] =>
  rules.flatMap(({ path }) =>
    path.endsWith(`/${selfPlaceholder}`) ? [path.slice(0, -selfPlaceholder.length - 1)] : [],
  );

const ruleSchema = v.pipe(
  v.strictObject({
    path: v.pipe(
      v.string(),
      v.check(
        (path) =>
          splitSegments(path).every(
            (segment, index, all) =>
              isPathSegment(segment) || (segment === selfPlaceholder && index > 0 && index === all.length - 1),
          ),
        `Expected a path, with ${selfPlaceholder} only as the last of several segments`,
      ),
    ),
    read: v.optional(v.picklist(accessLevels)),
    write: v.optional(
      v.pipe(v.picklist(accessLevels), v.notValue("view", "Expected a level other than view, which is read-only")),
    ),
  }),
  v.check(
    ({ read, write }) => !read || !write || getLevelRank(write) >= getLevelRank(read),
    "write cannot be below read",
  ),
);

const rulesSchema = v.pipe(
  v.array(ruleSchema),
  v.maxLength(64),
  v.check((rules) => !hasDuplicates(rules.map(({ path }) => path)), "Expected each path once"),
  v.check(
    (rules) => rules.every(({ path, read, write }) => (read && write) || !getSelfPrefixes(rules).includes(path)),
    `A rule at the prefix of a ${selfPlaceholder} rule must set both read and write`,
  ),
);

const declarationSchema = v.object({
  db: v.optional(
    v.strictObject({
      rules: v.optional(rulesSchema, []),
      read: v.optional(v.unknown()),
      share: v.optional(v.unknown()),
      version: v.optional(v.unknown()),
    }),
  ),
});

/** Returns the declared document rules, or undefined if `capabilities` has no `db`. */
export function parseRules(capabilities: JsonObject): Rule[] | undefined {
  return parseInput(declarationSchema, capabilities, "invalid_capabilities", "capabilities").db?.rules;
}

export function getPermissions(
  rules: Rule[],
  { level, viewerId }: Principal,
  path: string,
): { read: boolean; write: boolean } {
  if (isPrivateToOtherViewer(rules, viewerId, path)) return { read: false, write: false };
  const matchingRules = rules.filter((rule) => matchesRulePath(rule.path, viewerId, path)).sort(compareSpecificity);
  const getRequiredRank = (action: "read" | "write"): number =>
    getLevelRank(matchingRules.find((rule) => rule[action])?.[action] ?? defaultLevels[action]);
  return {
    read: getLevelRank(level) >= Math.min(getRequiredRank("read"), getRequiredRank("write")),
    write: level !== "view" && getLevelRank(level) >= getRequiredRank("write"),
  };
}

/** `<prefix>/<id>` is private to the viewer with that ID, unless a rule's path equals the prefix. */
function isPrivateToOtherViewer(rules: Rule[], viewerId: string | null, path: string): boolean {
  const prefixes = ["data/users", ...getSelfPrefixes(rules)].filter(
    (prefix) => !rules.some((rule) => rule.path === prefix),
  );
  return prefixes.some(
    (prefix) => path.startsWith(`${prefix}/`) && !matchesRulePath(`${prefix}/${selfPlaceholder}`, viewerId, path),
  );
}

function matchesRulePath(rulePath: string, viewerId: string | null, path: string): boolean {
  const segments = splitSegments(path);
  return splitSegments(rulePath).every(
    (segment, index) => segments[index] === (segment === selfPlaceholder ? viewerId : segment),
  );
}

/** Sorts deeper paths first. At equal depth, a literal path precedes one with `{self}`. */
function compareSpecificity(a: Rule, b: Rule): number {
  return (
    splitSegments(b.path).length - splitSegments(a.path).length ||
    Number(a.path.endsWith(selfPlaceholder)) - Number(b.path.endsWith(selfPlaceholder))
  );
}
