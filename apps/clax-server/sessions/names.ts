import { quoteText } from "../../../capabilities/clax/protocol/text.ts";
import { throwHttpError } from "../http/errors.ts";

const namePattern = /^[a-z0-9]([a-z0-9._-]{0,30}[a-z0-9])?$/;

const reservedNames = ["agent", "owner", "clax", "me", "everyone"];

export function checkName(name: string, usedNames: string[]): void {
  if (!namePattern.test(name) || reservedNames.includes(name)) {
    throwHttpError(
      400,
      "invalid_name",
      `Invalid name ${quoteText(name.slice(0, 40))}. A name is up to 32 lowercase letters, digits, dots, dashes or underscores, begins and ends with a letter or digit, and is none of: ${reservedNames.join(", ")}.`,
    );
  }
  if (usedNames.includes(name)) throwHttpError(409, "name_taken", `The name ${name} is in use. Pick another.`);
}

/** Derives a valid name from the repository and branch that is not in `usedNames`. */
export function deriveName(
  source: { harness: string; repo?: string | null; branch?: string | null },
  usedNames: string[],
): string {
  const branch =
    source.branch && !["main", "master"].includes(source.branch) ? `-${source.branch.split("/").at(-1)}` : "";
  const base = sanitizeName(source.repo ? source.repo + branch : "", 32) || source.harness;
  const isAvailable = (name: string): boolean => !usedNames.includes(name) && !reservedNames.includes(name);
  const appendSuffix = (suffix: string | number): string =>
    `${sanitizeName(base, 31 - String(suffix).length)}-${suffix}`;
  let name = isAvailable(base) || base === source.harness ? base : appendSuffix(source.harness);
  for (let n = 2; !isAvailable(name); n++) name = appendSuffix(n);
  return name;
}

function sanitizeName(text: string, maxLength: number): string {
  return text
    .toLowerCase()
    .replace(/[^a-z0-9._-]/g, "-")
    .replace(/^[._-]+/, "")
    .slice(0, maxLength)
    .replace(/[._-]+$/, "");
}
