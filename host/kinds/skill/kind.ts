import { getField, getHintContent, getOptionalString, getRequiredString, hintPaths } from "../../base/front-matter.ts";
import { hasPlaceholders } from "../../runtime/markdown-placeholders.ts";
import { hashSkillContent, prepareFileForPi } from "../../runtime/skill-files.ts";
import type { Kind } from "../kind.ts";
import { claimContentName } from "../shared/content-name.ts";
import { describeGlobEffect } from "../shared/file-effect.ts";
import { getFirstLine } from "../shared/first-line.ts";
import { registerSkillCommands } from "./commands.ts";
import { addToListing } from "./listing.ts";

/** The tags that Pi puts around a skill's name, description and path in the system prompt. */
const listingChars = 97;

export const skill: Kind<"skill"> = {
  describeMarkdown(markdown, { entry: { syntax }, stem }) {
    const name = getOptionalString(markdown, "name") ?? stem;
    // Claude Code requires no description.
    const description =
      syntax === "claude-code"
        ? (getOptionalString(markdown, "description") ?? getFirstLine(markdown.body))
        : getRequiredString(markdown, "description");
    return {
      kind: "skill",
      name,
      description,
      chars: markdown.body.length,
      contentHash: hashSkillContent(description, markdown.body),
      hintPaths: hintPaths(markdown),
      hintContent: getHintContent(markdown),
      listed: getField(markdown, "disable-model-invocation") !== true,
      needsCopy: !markdown.isNormalized || !markdown.file.endsWith(".md") || hasPlaceholders(markdown.body, syntax),
    };
  },

  evaluateConditions({ name }, plugin, { config, skills }) {
    if (!plugin.profiles && !skills.has(name)) return [];
    if (!config.hasAiJson) return [{ isSatisfied: true, reason: "there is no ai.json" }];
    const profile = skills.get(name);
    return [{ isSatisfied: profile !== undefined, reason: profile ? `profile ${profile}` : "no profile selects it" }];
  },

  claimName: claimContentName,

  resolveExposure: ({ exposure }, requested) => requested ?? exposure,

  // The plan counts the lines of the skill index.
  countContextChars: ({ capability: { listed, name, description, file }, exposure }, { facts }) =>
    listed && exposure === "direct" && !facts.pi?.areSkillsDisabled
      ? listingChars + name.length + description.length + file.length
      : 0,

  activate(active, activation) {
    const { pi, runtime, toolbox } = activation;
    if (toolbox.facts.areSkillsDisabled) return;
    const { direct, indexed = [] } = Object.groupBy(active, ({ exposure }) =>
      exposure === "direct" ? "direct" : "indexed",
    );
    if (direct)
      pi.on("resources_discover", () => ({
        skillPaths: direct.flatMap((planned) => prepareFileForPi(planned, runtime) ?? []),
      }));
    registerSkillCommands(indexed, activation);
    addToListing(active, activation);
  },

  describeFileEffect: ({ hintPaths, hintContent }, files) =>
    describeGlobEffect(
      hintContent.length > 0 ? `hinted if it contains ${hintContent.join(" or ")}` : "hinted on first touch",
      hintPaths,
      files,
    ),
};
