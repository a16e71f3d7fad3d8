/** The values that the host supplies, by placeholder name. A function is called only if the text names it. */
export type Placeholders = Record<string, string | (() => string) | undefined>;

export interface ExpansionContext {
  /** What contains the text, for the error: `"env.TOKEN" of acme/server`. */
  subject: string;
  placeholders?: Placeholders;
  environment?: NodeJS.ProcessEnv;
}

const placeholderNames = ["pluginRoot", "pluginData", "projectRoot", "file"];
export const optionPrefix = "pluginOption_";

/** Matches `$$`, `${NAME}` and `${NAME:-default}`. The default may contain one level of references. */
const referencePattern = /\$\$|\$\{([A-Za-z_]\w*)(?::-((?:[^{}]|\{[^{}]*\})*))?\}/g;

function resolvePlaceholder(placeholders: Placeholders, name: string): string | undefined {
  const value = Object.hasOwn(placeholders, name) ? placeholders[name] : undefined;
  return typeof value === "function" ? value() : value;
}

/** Expands only `placeholders`, as in `command` and `args`. Everything else, `$$` included, stays literal. */
export const expandPlaceholders = (text: string, placeholders: Placeholders): string =>
  text.replace(/\$\{(\w+)\}/g, (reference, name: string) => resolvePlaceholder(placeholders, name) ?? reference);

/**
 * Expands placeholders, environment variables and `$$` in one pass, so a substituted value stays literal. As in a shell,
 * a default also replaces an empty value. Throws for an unset variable; the error contains no value.
 */
export function expandVariables(text: string, context: ExpansionContext): string {
  const { subject, placeholders = {}, environment = process.env } = context;
  return text.replace(referencePattern, (_reference, name: string | undefined, defaultText: string | undefined) => {
    if (name === undefined) return "$";
    const value =
      resolvePlaceholder(placeholders, name) ?? (Object.hasOwn(environment, name) ? environment[name] : undefined);
    if (!value && defaultText !== undefined) return expandVariables(defaultText, context);
    if (value !== undefined) return value;
    throw new Error(
      `The environment variable ${name} is not set, and ${subject} needs it. Set it before you start Pi, or write \${${name}:-default}.`,
    );
  });
}

/** Returns the names of the environment variables that `texts` refer to, each once. */
export function listVariables(...texts: string[]): string[] {
  const names = texts.flatMap((text) =>
    [...text.matchAll(referencePattern)].flatMap(([, name, defaultText = ""]) =>
      name === undefined ? [] : [name, ...listVariables(defaultText)],
    ),
  );
  return [...new Set(names)].filter((name) => !placeholderNames.includes(name) && !name.startsWith(optionPrefix));
}

/** Whether `value` is a string with at least one `${…}` that `expandVariables` replaces. */
export const hasReferences = (value: unknown): value is string =>
  typeof value === "string" && value.matchAll(referencePattern).some(([, name]) => name !== undefined);

/** Returns a text that `expandVariables` expands to exactly `text`. */
export const escapeVariables = (text: string): string => text.replaceAll("$", "$$$$");
