import { readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { checkDatabase, startEmbedded, stopEmbedded } from "../../../capabilities/clax/discovery/embedded.ts";
import { getEmbeddedPaths } from "../../../capabilities/clax/protocol/embedded.ts";
import { expectExited } from "../../support/processes.ts";
import { startServer } from "./support.ts";

test("stop finds a server with a truncated server.json, and doctor's check rejects a truncated database", async () => {
  const { home, pid, registerAgent, remove } = await startServer();
  onTestFinished(remove);
  const { address, database } = getEmbeddedPaths(home);
  const runCheck = () => checkDatabase(home, new AbortController().signal);
  await (await registerAgent()).publishPage();
  await runCheck();

  truncateSync(address, 20);
  expect(await stopEmbedded(home)).toBe(true);
  await expectExited(pid);

  const bytes = readFileSync(database);
  for (const length of [bytes.length - 1, 8192, 0]) {
    writeFileSync(database, bytes.subarray(0, length));
    await expect(runCheck()).rejects.toThrow(`${database} is damaged`);
  }
  await expect(startEmbedded(home)).rejects.toThrow("the file is empty, and it had 1 page(s)");
  expect(statSync(database).size).toBe(0);
});
