import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Gives the test run a temporary directory of its own, so that the files of killed processes are removed too. */
export default function setUpTemporaryDirectory() {
  // The workers and every Pi share Node's compile cache, which saves Pi 1.x a third of its start.
  process.env.NODE_COMPILE_CACHE ??= join(tmpdir(), "cratis-pi-compile-cache");
  // The name is short because the path of a Unix socket has at most 104 bytes on macOS.
  const directory = mkdtempSync(join(tmpdir(), "cratis-"));
  Object.assign(process.env, { TMPDIR: directory, TEMP: directory, TMP: directory });
  return () => rmSync(directory, { recursive: true, force: true, maxRetries: 5 });
}
