import { appendToSystemPrompt } from "../../pi/adapter.ts";
import { onRequestReason } from "../../plan/requestable-rule.ts";
import { isProjectDocument } from "../../plugins/formats/layout.ts";
import { readMarkdownBody } from "../../runtime/markdown-body.ts";
import type { Kind } from "../kind.ts";
import { claimRuleName, describeRule } from "./scope.ts";

const separator = "\n\n";

export const rule: Kind<"rule"> = {
  describeMarkdown: (markdown, { entry, stem, fromGlob }) =>
    fromGlob && isProjectDocument(stem) ? undefined : describeRule(markdown, entry, stem),
  evaluateConditions: ({ manual }) => (manual ? [{ isSatisfied: false, reason: onRequestReason }] : []),
  claimName: claimRuleName,
  countContextChars: ({ capability }) => capability.chars + separator.length,

  activate(active, { pi, runtime }) {
    // Read once: identical bytes in every request preserve the provider's prompt cache.
    const text = active
      .flatMap(
        ({ capability, options }) =>
          runtime.reporter.tryRead(capability.file, () =>
            readMarkdownBody(capability, runtime.workspace.config, options),
          ) ?? [],
      )
      .join(separator);
    pi.on("before_agent_start", (event) => appendToSystemPrompt(event, text));
  },

  describeFileEffect: () => "in the system prompt",
};
