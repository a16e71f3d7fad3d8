import type { Condition } from "../../manifest/types.ts";
import { nameMatcher } from "../base/globs.ts";
import type { Config } from "../config/config.ts";
import type { Facts } from "./facts.ts";
import type { ProfileSelection } from "./profiles.ts";

interface ConditionContext {
  config: Config;
  profiles: ProfileSelection;
  facts: Facts;
}

export interface ConditionResult {
  isSatisfied: boolean;
  /** A clause that states the deciding condition. */
  reason: string;
}

const formatAlternatives = (values: string[]): string => values.join(" or ");

const toMatchResult = (
  match: string | undefined,
  describeMatch: (match: string) => string,
  noMatchReason: string,
): ConditionResult =>
  match === undefined
    ? { isSatisfied: false, reason: noMatchReason }
    : { isSatisfied: true, reason: describeMatch(match) };

const compareBoolean = (
  actual: boolean,
  expected: boolean,
  trueReason: string,
  falseReason: string,
): ConditionResult => ({
  isSatisfied: actual === expected,
  reason: actual ? trueReason : falseReason,
});

function evaluateListedValues(key: string, configured: string[] | undefined, expected: string[]): ConditionResult {
  if (configured === undefined) return { isSatisfied: true, reason: `no "${key}" are given` };
  return toMatchResult(
    configured.find(nameMatcher(expected)),
    (match) => `"${key}" has ${match}`,
    `"${key}" lacks ${formatAlternatives(expected)}`,
  );
}

type ConditionEvaluators = {
  [Key in keyof Condition]-?: (expected: NonNullable<Condition[Key]>, context: ConditionContext) => ConditionResult;
};

const evaluators: ConditionEvaluators = {
  aiJson: (expected, { config }) =>
    compareBoolean(config.hasAiJson, expected, "there is an ai.json", "there is no ai.json"),
  profiles: (expected, { config, profiles }) =>
    config.hasAiJson
      ? toMatchResult(
          profiles.resolved.find(nameMatcher(expected)),
          (id) => `profile ${id}`,
          `no profile is ${formatAlternatives(expected)}`,
        )
      : { isSatisfied: true, reason: "there is no ai.json" },
  listedProfiles: (expected, { profiles }) => evaluateListedValues("profiles", profiles.listed, expected),
  languages: (expected, { profiles: { languages } }) =>
    evaluateListedValues("languages", languages[0] ? languages : undefined, expected),
  harnesses: (expected, { config }) => evaluateListedValues("harnesses", config.harnesses, expected),
  files: (expected, { facts }) =>
    toMatchResult(expected.find(facts.exists), (path) => `${path} exists`, `no ${formatAlternatives(expected)} exists`),
  claxConfig: (expected, { facts }) =>
    compareBoolean(
      facts.hasClaxConfig(),
      expected,
      "this machine has a Clax config",
      "this machine has no Clax config",
    ),
  tools: (expected, { facts: { pi } }) =>
    toMatchResult(
      expected.find((name) => pi?.toolOwners.has(name)),
      (name) => `${pi?.toolOwners.get(name)} has the tool ${name}`,
      `${pi ? "no extension has" : "only Pi knows whether an extension has"} the tool ${formatAlternatives(expected)}`,
    ),
  managed: (expected, { facts }) => {
    const qualifier = expected === true ? "" : ` with .pi/extensions/${expected.extension}`;
    const installation = `managed installation (.cratis/ai.manifest.json)${qualifier}`;
    return compareBoolean(facts.isManaged(expected), true, `a ${installation} is here`, `there is no ${installation}`);
  },
};

export const joinReasons = (results: ConditionResult[], separator = ", and "): string =>
  [...new Set(results.map(({ reason }) => reason))].join(separator);

function evaluateCondition(condition: Condition, context: ConditionContext): ConditionResult {
  const results = Object.entries(condition).map(([key, expected]) =>
    evaluators[key as keyof Condition](expected as never, context),
  );
  return results.find(({ isSatisfied }) => !isSatisfied) ?? { isSatisfied: true, reason: joinReasons(results) };
}

/** Returns a function that evaluates whether any of `anyOf` is satisfied. It is memoized, because capabilities share conditions. */
export function createConditionEvaluator(context: ConditionContext): (anyOf: Condition[]) => ConditionResult {
  const cache = new Map<string, ConditionResult>();
  return (anyOf) =>
    cache.getOrInsertComputed(JSON.stringify(anyOf), () => {
      const results = anyOf.map((condition) => evaluateCondition(condition, context));
      return results.find(({ isSatisfied }) => isSatisfied) ?? { isSatisfied: false, reason: joinReasons(results) };
    });
}
