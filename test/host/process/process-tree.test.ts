import { once } from "node:events";
import { chmodSync } from "node:fs";
import { text } from "node:stream/consumers";
import { spawnTree } from "@cratis/pi";
import { expect, test } from "vitest";
import { expectExited, hasExited } from "../../support/processes.ts";
import { createTestProject } from "../../support/project.ts";

const spawnNode = (script: string, ...args: string[]) => spawnTree(process.execPath, ["-e", script, ...args]);
const idle = "setInterval(() => {}, 1000);";
const createSpawnScript = (options: string) =>
  `const child = require("node:child_process").spawn(process.execPath, ["-e", "${idle}"], ${options});
   console.log(String(child.pid));`;

test.concurrent("passes arguments without shell expansion", async () => {
  const args = ["$HOME", "a b; echo c", "*", '"'];
  const tree = await spawnNode("console.log(JSON.stringify(process.argv.slice(1))); process.exitCode = 3", ...args);
  expect(JSON.parse(await text(tree.stdout))).toEqual(args);
  expect(await tree.ended).toEqual({ code: 3, signal: null });
});

test.concurrent("rejects for a missing program and for an aborted signal", async () => {
  await expect(spawnTree("./no-such-program", [])).rejects.toMatchObject({
    code: "ENOENT",
    message: expect.stringContaining('"./no-such-program" was not found'),
  });
  await expect(spawnTree(process.execPath, [], { signal: AbortSignal.abort() })).rejects.toThrow(/abort/);
});

test.skipIf(process.platform === "win32")("names the cause when an existing program cannot start", async () => {
  const project = createTestProject({ crlf: "#!/bin/sh\r\n", other: "#!/no/such/shell\n", plain: "#!/bin/sh\n" });
  for (const name of ["crlf", "other"]) chmodSync(project.path(name), 0o755);
  const options = { cwd: project.root };
  await expect(spawnTree("./crlf", [], options)).rejects.toThrow("has CRLF line endings");
  await expect(spawnTree("./other", [], options)).rejects.toThrow("needs the interpreter /no/such/shell");
  await expect(spawnTree("./plain", [], options)).rejects.toThrow("is not executable");
  await expect(spawnTree(process.execPath, [], { cwd: project.path("absent") })).rejects.toThrow(/working directory/);
});

test.concurrent("a program that ignores SIGTERM is killed, with a child in another process group", async () => {
  const tree = await spawnNode(`process.on("SIGTERM", () => {}); ${createSpawnScript("{ detached: true }")} ${idle}`);
  const child = Number((await once(tree.stdout, "data"))[0]);
  expect(hasExited(child)).toBe(false);
  expect(await tree.end()).toEqual({ code: null, signal: "SIGKILL" });
  await expectExited(tree.pid, child);
});

test.concurrent("terminates remaining descendants when the program exits", async () => {
  const tree = await spawnNode(`${createSpawnScript('{ stdio: "inherit" }')} child.unref();`);
  const child = Number(await text(tree.stdout));
  expect((await tree.ended).code).toBe(0);
  await expectExited(child);
});

test.concurrent("ends although a daemon keeps the pipes open", async () => {
  const tree = await spawnNode(`${createSpawnScript('{ stdio: "inherit", detached: true }')} child.unref();`);
  const daemon = Number(await text(tree.stdout));
  expect(hasExited(daemon)).toBe(false);
  process.kill(daemon);
  expect((await tree.ended).code).toBe(0);
});
