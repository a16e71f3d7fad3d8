const capacity = 20_000;
const refillPerSecond = 1000;
const bytesPerToken = 4096;

/**
 * Returns a function that consumes one token per line and per 4 KiB of server output, and returns true if the bucket
 * is empty. Without a limit, a server that writes continuously would block Pi's event loop.
 */
export function createTokenBucket(
  getTime: () => number = () => performance.now(),
): (byteCount: number, lineCount: number) => boolean {
  let tokenCount = capacity;
  let lastTime = getTime();
  return (byteCount, lineCount) => {
    const time = getTime();
    tokenCount =
      Math.min(capacity, tokenCount + ((time - lastTime) / 1000) * refillPerSecond) -
      lineCount -
      byteCount / bytesPerToken;
    lastTime = time;
    return tokenCount < 0;
  };
}

export function countLines(chunk: Buffer): number {
  let lineCount = 0;
  for (let index = chunk.indexOf(10); index >= 0; index = chunk.indexOf(10, index + 1)) lineCount++;
  return lineCount;
}
