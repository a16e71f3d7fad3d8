import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** Returns the real path of a new directory that is removed when the current test ends. */
export function createTemporaryDirectory(): string {
  const directory = realpathSync.native(mkdtempSync(join(tmpdir(), "cratis-pi-test-")));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true, maxRetries: 5 }));
  return directory;
}
