import { call } from "@cratis/pi/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { hook } from "../../../../host/kinds/hook/kind.ts";
import { hookEvents } from "../../../../manifest/schema/entries.ts";
import { createPluginFiles, describeOnPiVersions, pi1 } from "../../../support/project.ts";
import { createTestRuntime } from "../../runtime/support.ts";

const hookModule = `import { appendFileSync } from "node:fs";
  export default (event) => {
    appendFileSync("events.log", event.type + "\\n");
    if (event.type === "input") return { action: "transform", text: event.text + " (transformed)" };
    if (event.type === "before_agent_start") return { message: { customType: "acme", content: "Injected", display: false } };
    if (event.type === "session_before_compact") {
      const { firstKeptEntryId, tokensBefore } = event.preparation;
      return { compaction: { summary: "Hook summary", firstKeptEntryId, tokensBefore } };
    }
  }`;

const commandModule = `export default async (_args, { pi, piApi }) => {
  await piApi.setModel({ ...pi.model, id: "other" });
  await pi.navigateTree(pi.sessionManager.getEntries().find(({ message }) => message?.role === "assistant").id);
}`;

describeOnPiVersions("hook events", (createProject, piVersion) => {
  test("each reach their hook, and Pi applies the hook's result", async () => {
    const capabilities = [
      ...hookEvents.map((event) => ({ kind: "hook", id: event.replaceAll("_", "-"), event, module: "./hook.ts" })),
      { kind: "command", id: "navigate", name: "navigate", description: "Navigates.", module: "./command.ts" },
    ];
    const project = createProject(
      createPluginFiles("acme", capabilities, { "hook.ts": hookModule, "command.ts": commandModule }),
      { settings: { compaction: { keepRecentTokens: 1 } } },
    );
    await project.cli("trust");
    const pi = await project.start({ script: [call("write", { path: "a.txt", content: "" })] });

    await pi.prompt("First");
    await pi.prompt("Second");
    await pi.send({ type: "bash", command: "echo hello" });
    const { summary } = await pi.send({ type: "compact" });
    await pi.command("/navigate");
    await pi.close();

    // Pi 0.73 emits user_bash only in the terminal, which terminal.test.ts covers.
    const expectedEvents = hookEvents.filter((event) => event !== "user_bash" || piVersion === pi1);
    expect(new Set(project.read("events.log").trim().split("\n"))).toEqual(new Set(expectedEvents));
    expect(pi.requests[0].messages.map(({ text }) => text)).toEqual(["First (transformed)", "Injected"]);
    expect(summary).toBe("Hook summary");
  });
});

test("a session_shutdown hook runs until its own timeoutMs, and then its signal aborts", async () => {
  const { runtime, workspace, messages } = await createTestRuntime(
    [{ kind: "hook", id: "flush", event: "session_shutdown", module: "./flush.ts", timeoutMs: 20_000 }],
    {
      "flush.ts":
        'export default (_event, { signal, notify }) => new Promise(() => signal.addEventListener("abort", () => notify(signal.reason.message)))',
    },
  );
  const planned = workspace.getCapability("acme/flush");
  await hook.activate([planned], { runtime, ctx: {} });
  await runtime.loadFunction(planned);
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const onClosed = vi.fn();

  void runtime.close().then(onClosed);
  await vi.advanceTimersByTimeAsync(19_999);
  expect(onClosed).not.toHaveBeenCalled();
  expect(messages).toEqual([]);
  await vi.advanceTimersByTimeAsync(1);

  expect(onClosed).toHaveBeenCalledOnce();
  expect(messages).toEqual([
    "Hook acme/flush timed out after 20000 ms.",
    expect.stringContaining("acme/flush failed: Hook acme/flush timed out after 20000 ms."),
  ]);
});
