/** Characters that would break a line or control a terminal. */
export const controlCharacters = /[\p{Cc}\u2028\u2029]/gu;

export function escapeControlCharacters(text: string): string {
  return text.replace(controlCharacters, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Returns `text` as a single-line JSON string, so that its content cannot imitate a line of Clax's output. */
export const quoteText = (text: string): string => escapeControlCharacters(JSON.stringify(text));

export const formatCount = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;
