/** Returns the current time plus `offsetSeconds` in ISO 8601, the wire format. These strings sort chronologically. */
export const getTimestamp = (offsetSeconds = 0): string => new Date(Date.now() + offsetSeconds * 1000).toISOString();

export const getElapsedSeconds = (timestamp: string): number => (Date.now() - Date.parse(timestamp)) / 1000;

/** Returns a function that reports the seconds elapsed since this call, rounded to an integer. */
export function startStopwatch(): () => number {
  const start = getTimestamp();
  return () => Math.round(getElapsedSeconds(start));
}
