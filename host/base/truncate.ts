/** Returns at most `maxLength` UTF-16 code units. Never splits a surrogate pair, which would make a request invalid. */
export const truncateText = (text: string, maxLength: number): string =>
  text.length <= maxLength ? text : text.slice(0, maxLength).replace(/[\uD800-\uDBFF]$/, "");
