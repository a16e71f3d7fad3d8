import {
  addedTexts,
  type Capability,
  type Context,
  ContextMemory,
  type Message,
  messageOf,
  pathMatcher,
} from "@cratis/pi";

type Rule = Capability<"path-guidance">;

export const rulesHeading = "[cratis-rules]";

/** Returns the texts that can contain rules: those appended to a result, and the reason of a held write. */
function getGuidanceTexts(message: Message): string[] {
  const isFailedWrite =
    message.role === "toolResult" && message.isError && ["write", "edit"].includes(message.toolName);
  if (!isFailedWrite) return addedTexts(message);
  return message.content.flatMap((part) => (part.type === "text" ? part.text : []));
}

const findRuleIds = (message: Message): string[] =>
  getGuidanceTexts(message)
    .filter((text) => text.startsWith(rulesHeading) || text.startsWith("\n<rule id="))
    .flatMap((text) => [...text.matchAll(/^<rule id="(.*)">$/gm)].map(([, id = ""]) => id));

const createGuidanceState = (context: Context) => ({
  delivered: new ContextMemory(findRuleIds),
  rules: new Map(context.capabilities("path-guidance").map((rule) => [rule, pathMatcher(rule.paths)])),
});

/** Runs `operation`. If it throws, disables `rule` for the session and returns undefined. */
function runOrDisableRule<Result>(rule: Rule, context: Context, operation: () => Result): Result | undefined {
  try {
    return operation();
  } catch (error) {
    context.state(createGuidanceState).rules.delete(rule);
    context.notify(`The rule in ${rule.file} is disabled for this session: ${messageOf(error)}`, "warning");
    return undefined;
  }
}

export interface PendingRules {
  /** The ids of all rules that match, including those in the model's context. */
  matchingIds: string[];
  /** The rules that are not in the model's context. */
  pending: { id: string; text: string }[];
  /** The files that `pending` matches. */
  matchedFiles: string[];
}

/** Returns the rules for `files`, and marks the pending ones as delivered. */
export function takePendingRules(files: string[], context: Context): PendingRules {
  const { delivered, rules } = context.state(createGuidanceState);
  const matchingRules = [...rules].filter(([rule, matches]) => {
    const isMatch = runOrDisableRule(rule, context, () => files.some(matches));
    context.logDecision(rule.id, isMatch ? "matches" : 'does not match "paths"');
    return isMatch;
  });
  const matchingIds = matchingRules.map(([{ id }]) => id);
  const missingIds = new Set(delivered.takeMissing(context.pi.sessionManager, matchingIds));
  const pendingRules = matchingRules.filter(([{ id }]) => missingIds.has(id));
  const readRule = (rule: Rule) => ({ id: rule.id, text: `<rule id="${rule.id}">\n${context.textOf(rule)}\n</rule>` });
  return {
    matchingIds,
    pending: pendingRules.flatMap(([rule]) => runOrDisableRule(rule, context, () => readRule(rule)) ?? []),
    matchedFiles: files.filter((file) => pendingRules.some(([, matches]) => matches(file))),
  };
}
