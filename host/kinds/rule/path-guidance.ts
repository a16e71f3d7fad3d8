import { ProblemError } from "../../base/problems.ts";
import type { Kind } from "../kind.ts";
import { claimRuleName, describeRule } from "./scope.ts";

/** Data for a hook to deliver: nothing is registered with Pi, and nothing is added to a request. */
export const pathGuidance: Kind<"path-guidance"> = {
  describeMarkdown(markdown, { entry, stem, fromGlob }) {
    const description = describeRule(markdown, entry, stem);
    if (description.kind === "path-guidance") return description;
    if (fromGlob) return undefined;
    throw new ProblemError({
      code: "invalid-front-matter",
      file: markdown.file,
      cause: `Path guidance "${entry.id ?? stem}" has no globs: neither "paths" nor "applyTo" restricts it to some files.`,
      fix: 'Add "paths" to its entry, or `applyTo` to its front matter.',
    });
  },
  claimName: claimRuleName,

  explainFile: async ({ chars, paths }, files) =>
    (await import("../shared/explain-globs.ts")).explainGlobs(`${chars} characters on first touch`, paths, files),
};
