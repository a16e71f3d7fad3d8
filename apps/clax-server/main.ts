// Entry point of the embedded server: `node clax-server.js <Clax home>`. The Clax client spawns it.
// With `--check` after the home, it only prints what is wrong with the database.
import { getEmbeddedPaths, type StartReport } from "../../capabilities/clax/protocol/embedded.ts";
import { acquireLock } from "./process/lock.ts";
import { runServer } from "./process/serve.ts";
import { translateStorageError } from "./storage/errors.ts";
import { checkIntegrity } from "./storage/integrity.ts";

async function startServer(home: string): Promise<StartReport> {
  const paths = getEmbeddedPaths(home);
  const lock = acquireLock(paths.lock);
  if (!lock) return { state: "taken" };
  process.on("exit", () => lock.close());
  await runServer(paths);
  return { state: "ready" };
}

const [home = "", mode] = process.argv.slice(2);
if (mode === "--check") {
  try {
    checkIntegrity(getEmbeddedPaths(home).database);
  } catch (error) {
    console.log((error as Error).message);
  }
  process.exit();
}

process.umask(0o077);
// Standard error is the log file. Ignore write errors, so that a full disk does not terminate the server.
process.stderr.on("error", () => {});

const report = await startServer(home).catch((error: Error): StartReport => {
  console.error(error);
  return { state: "failed", reason: translateStorageError(error)?.message ?? error.message.replace(/\.?$/, ".") };
});
// The callback also receives the error if the parent process has disconnected.
await new Promise((resolve) => (process.send ? process.send(report, resolve) : resolve(undefined)));
if (report.state !== "ready") process.exit(1);
