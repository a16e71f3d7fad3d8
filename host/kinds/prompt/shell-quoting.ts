import type { Substitution } from "./arguments.ts";

type Quoting = "none" | "single" | "double" | "unknown";

/** After these a shell reads quotes differently, or parses the text a second time. */
const complexSyntax = /`|<<|\$'|\(\(|\[\[|\$\[|\$\{(?!\w+\})|(^|[\s;&|(])#|\b(case|eval|let)\b|sh\s+-\w*c|[\\$]$/;

/** Returns the quotes that are open at the end of `prefix`, in its innermost command substitution. */
function findQuoting(prefix: string): Quoting {
  if (complexSyntax.test(prefix)) return "unknown";
  const stack: Quoting[] = ["none"];
  for (let index = 0; index < prefix.length; index++) {
    const [character, quoting] = [prefix[index], stack.at(-1)];
    if (quoting === "single") {
      if (character === "'") stack.pop();
    } else if (character === "\\") index++;
    else if (prefix.startsWith("$(", index)) {
      stack.push("none");
      index++;
    } else if (quoting === "double") {
      if (character === '"') stack.pop();
    } else if (character === "'" || character === '"') stack.push(character === "'" ? "single" : "double");
    else if (character === "(") stack.push("none");
    else if (character === ")") stack.pop();
  }
  return stack.at(-1) ?? "unknown";
}

const escapeSingleQuoted = (text: string): string => text.replaceAll("'", String.raw`'\''`);

/**
 * Returns `value` as text for a POSIX shell command that has the source `prefix` before it. Where the quoting cannot be
 * determined, it throws unless the value has no character that a shell interprets.
 */
export function quoteForShell(prefix: string, { text, words = [text] }: Substitution): string {
  switch (findQuoting(prefix)) {
    case "none":
      return words.map((word) => `'${escapeSingleQuoted(word)}'`).join(" ");
    case "single":
      return escapeSingleQuoted(text);
    case "double":
      return text.replace(/["$`\\]/g, "\\$&");
    default:
      if (/^[\p{L}\p{N} _./:@=+,-]*$/u.test(text)) return text;
      throw new Error(
        `The value ${JSON.stringify(text)} cannot be quoted at its position in a shell command. Use only letters, digits, spaces and _./:@=+,-`,
      );
  }
}
