/** Returns the first `maxCount` of `lines`, followed by a line about the omitted ones if there are any. */
export const limitLines = (lines: string[], maxCount: number, describeOmitted: (count: number) => string): string[] =>
  lines.length > maxCount ? [...lines.slice(0, maxCount), describeOmitted(lines.length - maxCount)] : lines;
