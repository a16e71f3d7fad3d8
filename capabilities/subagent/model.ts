import type { Agent } from "./agents.ts";

export interface ModelName {
  provider: string;
  id: string;
}

export interface ModelChoice {
  /** Undefined if the parent has no model either. */
  model?: ModelName;
  thinking?: string;
  /** What the user is told, if the agent does not get exactly what its file names. */
  notices: { text: string; level: "info" | "warning" }[];
}

const thinkingLevels = ["off", "minimal", "low", "medium", "high", "xhigh", "max"];
const thinkingSuffix = new RegExp(`:(${thinkingLevels.join("|")})$`);
const dateSuffix = /-\d{8}$/;

export const formatModel = ({ provider, id }: ModelName): string => `${provider}/${id}`;

/** Gives `Claude Sonnet 4.5 (copilot)` and `anthropic/claude-sonnet-4-5-20250929` the same key. */
const toKey = (name: string): string =>
  name
    .toLowerCase()
    .replace(/^.*\/|\(.*/gs, "")
    .trim()
    .replace(/[^a-z\d]+/g, "-")
    .replace(dateSuffix, "");

const getVersion = ({ id }: ModelName): string => toKey(id).match(/\d+/g)?.join(".") ?? "";

/** Returns the best match of `name`, preferring `provider`, then the highest version, then the shortest id. */
function findModel(name: string, models: readonly ModelName[], provider?: string): ModelName | undefined {
  const key = toKey(name);
  const matchers: ((model: ModelName) => boolean)[] = [
    (model) => formatModel(model) === name,
    ({ id }) => id === name,
    ({ id }) => toKey(id) === key,
    ({ id }) => `-${toKey(id)}-`.includes(`-${key}-`),
  ];
  const matches = matchers.map((matcher) => models.filter(matcher)).find(({ length }) => length > 0);
  return matches?.sort(
    (a, b) =>
      Number(b.provider === provider) - Number(a.provider === provider) ||
      getVersion(b).localeCompare(getVersion(a), "en", { numeric: true }) ||
      a.id.length - b.id.length,
  )[0];
}

/** Chooses among `available`, the models that have credentials, and otherwise the parent's model. */
export function chooseModel(
  agent: Pick<Agent, "name" | "model" | "fallbackModels" | "thinking">,
  available: readonly ModelName[],
  parent: Omit<ModelChoice, "notices">,
): ModelChoice {
  const notices: ModelChoice["notices"] = [];
  const isValidLevel = thinkingLevels.includes(agent.thinking ?? "");
  const thinking = isValidLevel ? agent.thinking : undefined;
  if (agent.thinking && !isValidLevel) {
    const text = `Agent "${agent.name}": the thinking level "${agent.thinking}" is ignored; expected one of ${thinkingLevels.join(", ")}.`;
    notices.push({ text, level: "warning" });
  }
  for (const value of agent.model ? [agent.model, ...agent.fallbackModels] : []) {
    const name = value.replace(thinkingSuffix, "");
    const model = findModel(name, available, parent.model?.provider);
    if (!model) continue;
    const isExact = name === model.id || name === formatModel(model);
    if (!isExact) notices.push({ text: `The agent model "${name}" is ${formatModel(model)}.`, level: "info" });
    return { model, thinking: thinking ?? thinkingSuffix.exec(value)?.[1], notices };
  }
  if (agent.model) {
    const text = `No model with credentials matches "${agent.model}", so agents that name it use this session's model.`;
    notices.push({ text, level: "warning" });
  }
  return { model: parent.model, thinking: thinking ?? parent.thinking, notices };
}
