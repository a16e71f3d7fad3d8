import { onTestFinished, vi } from "vitest";

/** Makes `process.platform` return `platform` until the current test ends. */
export function stubPlatform(platform: NodeJS.Platform): void {
  const spy = vi.spyOn(process, "platform", "get").mockReturnValue(platform);
  onTestFinished(() => spy.mockRestore());
}
