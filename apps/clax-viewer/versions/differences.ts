import { type Change, diffLines, diffWordsWithSpace } from "diff";

export type ComparisonMode = "text" | "source";

const diffTimeoutMs = 1000;
const contextLength = 120;
const blockSelector = "p, div, li, tr, br, h1, h2, h3, h4, h5, h6, pre, section, dt, dd, summary, figcaption, button";

/** Returns the changes with long unchanged text shortened, or undefined if computing them times out. */
export function computeChanges(before: string, after: string, mode: ComparisonMode): Change[] | undefined {
  const options = { timeout: diffTimeoutMs };
  const changes =
    mode === "text"
      ? diffWordsWithSpace(extractText(before), extractText(after), options)
      : diffLines(before, after, options);
  return changes?.map((change) => {
    const { added, removed, value } = change;
    if (added || removed || value.length < 3 * contextLength) return change;
    return { ...change, value: `${value.slice(0, contextLength)}\n⋯\n${value.slice(-contextLength)}` };
  });
}

/** Returns the text of `html`, one line per block. A parsed document runs no script and loads nothing. */
function extractText(html: string): string {
  const { body } = new DOMParser().parseFromString(html.replace(/\s+/g, " "), "text/html");
  for (const element of body.querySelectorAll("script, style")) element.remove();
  // Adjacent elements, such as table cells, are usually displayed as separate words.
  for (const element of body.querySelectorAll("*")) if (element.nextSibling instanceof Element) element.after(" ");
  for (const element of body.querySelectorAll(blockSelector)) {
    element.before("\n");
    element.after("\n");
  }
  return body.textContent.replace(/\s+/g, (whitespace) => (whitespace.includes("\n") ? "\n" : " ")).trim();
}
