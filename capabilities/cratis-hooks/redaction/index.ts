import { type BaseContext, commandOf, type HookModule } from "@cratis/pi";
import { isEnvironmentFlagSet } from "../guard.ts";
import { findConnectionPasswords } from "./assignments.ts";
import { KnownSecrets } from "./known-secrets.ts";
import { findValues, mapStrings, replaceRanges } from "./redact.ts";

/** Every token format has a long run of these characters, or is a URL with a password. Most results have neither. */
const tokenCandidatePattern = /[\w+/-]{20}|xox.-|:\/\/[^\s/]{1,512}@/;

const createKnownSecrets = (context: BaseContext): KnownSecrets => new KnownSecrets(context);

// Cached, because Node resolves the specifier again on each `import()`.
let tokenFormats: typeof import("./token-formats.ts") | undefined;

const redactResult: HookModule<"tool_result"> = async (event, context) => {
  if (isEnvironmentFlagSet("CRATIS_HOOKS_ALLOW_SECRET_READS")) return;
  const { content, details, structuredContent } = event;
  const result = { content, details, structuredContent };
  const texts = new Set<string>();
  mapStrings(result, (text) => {
    texts.add(text);
    return text;
  });
  const secrets = context.state(createKnownSecrets).refresh(commandOf(event), [...texts].join("\n"));
  const replacements = new Map<string, string>();
  for (const text of texts) {
    const ranges = findValues(text, secrets).concat(findConnectionPasswords(text));
    const hasCandidate = tokenCandidatePattern.test(text);
    if (hasCandidate) tokenFormats ??= await import("./token-formats.ts");
    const allRanges = ranges.concat((hasCandidate && tokenFormats?.findTokens(text)) || []);
    if (allRanges.length > 0) replacements.set(text, replaceRanges(text, allRanges));
  }
  return replacements.size > 0 ? mapStrings(result, (text) => replacements.get(text) ?? text) : undefined;
};

export default redactResult;
