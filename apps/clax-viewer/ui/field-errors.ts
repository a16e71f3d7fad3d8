import { ApiError } from "../state/api.ts";

const rewordings: [pattern: RegExp, replacement: string][] = [
  [/^Expected at most (\d+) characters/, "is too long. The limit is $1 characters"],
  [/^Expected text that is not blank/, "cannot be blank"],
  [/^(Expected an? .*URL|Invalid URL).*/i, "must start with http:// or https://."],
  [/^Expected/, "must be"],
  [/^Invalid (length|bytes).*?(\d+).*/, "is too long. The limit is $2."],
];

/** Replaces the API field name in a validation error with the label of that field in `form`, and focuses the field. */
export function rewordFieldError(error: unknown, form: HTMLFormElement): unknown {
  const match = error instanceof ApiError && /^([a-z_][\w.]*): (.*)/s.exec(error.message);
  if (!match) return error;
  const [, path = "", cause = ""] = match;
  const field = form.elements.namedItem(path.replace(/^answers\.(\d+)\.text$/, "text-$1"));
  if (!(field instanceof HTMLElement)) return new Error(cause);
  field.focus();
  const label = (field.ariaLabel ?? field.closest("label")?.textContent ?? "").replace(/\(.*/, "").trim();
  const rewording = rewordings.find(([pattern]) => pattern.test(cause));
  return new Error(rewording ? `“${label}” ${cause.replace(...rewording)}` : `${label}: ${cause}`);
}
