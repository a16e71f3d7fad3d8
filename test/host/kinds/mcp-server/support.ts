import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { call, type TestProject } from "@cratis/pi/testing";
import { onTestFinished } from "vitest";
import { startLoopbackServer } from "../../../support/http-server.ts";
import { readJsonLines } from "../../../support/json-lines.ts";
import { resolvePeerPath, resolveRepositoryPath } from "../../../support/pi-versions.ts";

export const fakeServerFile = resolveRepositoryPath("test/host/kinds/mcp-server/fake-server.mjs");
export const everythingServerFile = resolvePeerPath("@modelcontextprotocol/server-everything/dist/index.js");

export const createServerEntry = (id: string, overrides: object) => ({ kind: "mcp-server", id, ...overrides });

export const createFakeServerEntry = (id: string, overrides: object = {}) =>
  createServerEntry(id, {
    command: "node",
    args: [fakeServerFile],
    env: { FAKE_SERVER_MODE: id },
    startTimeoutMs: 60_000,
    ...overrides,
  });

export const createEverythingEntry = (overrides: object = {}) =>
  createServerEntry("everything", {
    command: "node",
    args: [everythingServerFile],
    startTimeoutMs: 60_000,
    ...overrides,
  });

/** Returns the origin of a loopback server that stops when the test ends. */
export async function startHttpServer(handler) {
  const { origin, close } = await startLoopbackServer(handler);
  onTestFinished(close);
  return origin;
}

export const callSearch = (query: string) => call("cratis_tools", { search: query });

/** Writes a user plugin named `mine`, which needs no consent, with `capabilities`. */
export function installUserServers(project: TestProject, ...capabilities: object[]) {
  project.write({ "cratis/capabilities/mine/manifest.json": { name: "mine", capabilities } }, project.agentDir);
  return project;
}

/** Returns the entries that the project's fake servers have logged for `event`. */
export const readServerLog = (project: TestProject, event: string) =>
  readJsonLines(project.path("fake-server.log")).filter((entry) => entry.event === event);

export const getStartedPids = (project: TestProject): number[] => readServerLog(project, "start").map(({ pid }) => pid);

/** Creates the program `name`, which runs `script`, and prepends its directory to the project's `PATH`. */
export function installProgram(project: TestProject, name: string, script: string) {
  const binDirectory = join(project.home, "bin");
  project.write(
    { [name]: `#!/bin/sh\nexec node "${script}" "$@"\n`, [`${name}.cmd`]: `@node "${script}" %*\r\n` },
    binDirectory,
  );
  chmodSync(join(binDirectory, name), 0o755);
  project.env.PATH = binDirectory + delimiter + project.env.PATH;
  return project;
}
