import { getField } from "../base/front-matter.ts";
import type { Markdown } from "../base/markdown.ts";
import { describeAgentTools, parseNames, readAgentTools } from "./agent-tools.ts";
import type { Kind } from "./kind.ts";
import { claimContentName } from "./shared/content-name.ts";
import { getProfileConditions } from "./shared/profile-conditions.ts";

/** Files that describe a directory of agents. */
const documentationPattern = /(^|\/)(readme|changelog|contributing|license|index|agents|claude|gemini)([._-][^/]*)?$/i;

function getTrimmedString(markdown: Markdown, key: string): string | undefined {
  const value = getField(markdown, key);
  return (typeof value === "string" && value.trim()) || undefined;
}

/** Returns the value of the first of `keys` that is present. Each tool has its own key for the same setting. */
const getFirstField = (markdown: Markdown, keys: string[]): unknown =>
  keys.map((key) => getField(markdown, key)).find((value) => value !== undefined);

/** Returns the models in order of preference. Copilot accepts a list. */
const readModels = (markdown: Markdown): string[] =>
  [getField(markdown, "model")]
    .flat()
    .flatMap((value) => (typeof value === "string" && value.trim()) || [])
    .filter((model) => model.toLowerCase() !== "inherit");

function readThinkingLevel(markdown: Markdown): string | undefined {
  const value = getFirstField(markdown, ["thinking", "effort", "reasoningEffort"]);
  if (value === false) return "off";
  return typeof value === "string" ? value.trim().toLowerCase() : undefined;
}

function readMaxTurns(markdown: Markdown): number | undefined {
  const keys = ["maxTurns", "max_turns", "steps", "maxSteps"];
  const value = Number(getFirstField(markdown, keys));
  return Number.isInteger(value) && value > 0 ? value : undefined;
}

/** Accepts YAML 1.1's booleans and quoted ones, which the parser returns as strings. */
const isDisabled = (markdown: Markdown): boolean =>
  /^(false|no|off)$/i.test(String(getField(markdown, "enabled"))) ||
  /^(true|yes|on)$/i.test(String(getFirstField(markdown, ["disabled", "disable"])));

/**
 * Data for a delegation tool to use: nothing is registered with Pi. Other tools read the same directories, each with
 * keys of its own, so no key is required and none is rejected.
 */
export const agent: Kind<"agent"> = {
  describeMarkdown(markdown, { stem, fromGlob }) {
    const hasFrontMatter = Object.keys(markdown.frontMatter).length > 0;
    if (fromGlob && !hasFrontMatter && (!markdown.body || documentationPattern.test(stem))) return undefined;
    const firstLine = hasFrontMatter ? undefined : /^[^#\s].{0,199}/mu.exec(markdown.body)?.[0];
    return {
      kind: "agent",
      name: getTrimmedString(markdown, "name") ?? stem,
      description: getTrimmedString(markdown, "description") ?? firstLine ?? "",
      ...readAgentTools(markdown),
      model: readModels(markdown)[0],
      fallbackModels: readModels(markdown).slice(1),
      thinking: readThinkingLevel(markdown),
      maxTurns: readMaxTurns(markdown),
      skills: parseNames(getFirstField(markdown, ["skills", "skill"])),
      disabled: isDisabled(markdown),
      chars: markdown.body.length,
      when: getProfileConditions(markdown),
    };
  },

  evaluateConditions: ({ disabled }) =>
    disabled ? [{ isSatisfied: false, reason: "disabled by its front matter" }] : [],

  describeExecution: (capability) => `can be given tasks, with ${describeAgentTools(capability)}`,

  alwaysExecutes: true,

  claimName: claimContentName,
};
