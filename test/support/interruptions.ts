import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { ModelRequest, PiProcess, TestProject, Turn } from "@cratis/pi/testing";
import { expect, vi } from "vitest";
import { expectExited, hasExited, listDescendants } from "./processes.ts";

/** Prompts, and once `nonTerminatingScript` runs in the project gives the id of every process under Pi. */
export async function promptUntilBusy(project: TestProject, pi: PiProcess): Promise<number[]> {
  rmSync(project.path("pids"), { force: true });
  await pi.send({ type: "prompt", message: "Work." });
  await vi.waitUntil(() => existsSync(project.path("pids")), { timeout: 60_000, interval: 25 });
  return [...new Set<number>([...JSON.parse(project.read("pids")), ...listDescendants(pi.child.pid as number)])];
}

/** Pi 0.73 lets an extension reload in the middle of a response. Pi 1.x refuses, and then this aborts first. */
export const reloadNowExtension = `export default (pi) => pi.registerCommand("reload-now", {
  handler: (_args, ctx) => ctx.reload().catch(async () => {
    ctx.abort();
    await ctx.waitForIdle();
    await ctx.reload();
  }),
});`;

/** The ways to stop a response that leave Pi running: within its session, and by ending that. */
export async function createInterruptions(pi: PiProcess) {
  const { sessionFile } = await pi.send({ type: "get_state" });
  const lastPrompt = async () => (await pi.send({ type: "get_fork_messages" })).messages.at(-1).entryId;
  const ofResponse = {
    abort: () => pi.send({ type: "abort" }),
    // Pi aborts the response, and may then find too little to compact.
    compaction: () =>
      pi.send({ type: "compact" }).catch((error) => expect(error.message).toMatch(/Nothing to compact/)),
  };
  const ofSession = {
    fork: async () => pi.send({ type: "fork", entryId: await lastPrompt() }),
    "a new session": () => pi.send({ type: "new_session" }),
    resume: () => pi.send({ type: "switch_session", sessionPath: sessionFile }),
    reload: () => pi.command("/reload-now"),
  };
  return { ofResponse, ofSession };
}

/**
 * For a model that answers "Work." with a call that runs `nonTerminatingScript`: interrupts it in each way, and expects no
 * orphan. With `lastsForSession`, as for a server, the processes must instead outlast an interrupted response.
 */
export async function expectCleanInterruptions(
  project: TestProject,
  work: (request: ModelRequest) => Turn,
  { lastsForSession = false } = {},
): Promise<void> {
  project.write({ "reload-now.mjs": reloadNowExtension }, project.home);
  const pi = await project.start({
    script: (request) => (request.messages.at(-1).text.endsWith("Work.") ? work(request) : "Done."),
    args: ["-e", join(project.home, "reload-now.mjs")],
    env: { TMPDIR: project.home },
  });
  const { ofResponse, ofSession } = await createInterruptions(pi);
  for (const [way, interrupt] of Object.entries({ ...ofResponse, ...ofSession })) {
    const pids = await promptUntilBusy(project, pi);
    await interrupt();
    await vi.waitUntil(async () => !(await pi.send({ type: "get_state" })).isStreaming, { timeout: 30_000 });
    if (lastsForSession && way in ofResponse) expect(pids.filter(hasExited), way).toEqual([]);
    else await expect(expectExited(...pids), way).resolves.toBeUndefined();
  }
  const pids = await promptUntilBusy(project, pi);
  pi.child.kill("SIGTERM");
  await pi.exited;
  await expectExited(...pids);
  expect(pi.events.filter(({ type }) => type === "extension_error")).toEqual([]);
  expect(pi.stderr).toBe("");
}
