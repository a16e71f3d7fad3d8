import { EventEmitter } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { reportActivity } from "../../../../capabilities/clax/comments/activity.ts";
import { DraftRenewer } from "../../../../capabilities/clax/session/draft-renewer.ts";

test("working markers and a daemon's drafts are renewed during a long request, and not after the turn", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const piApi = new EventEmitter();
  const connection = {
    current: { endpoint: { kind: "daemon" } },
    postInBackground: vi.fn(),
    request: vi.fn(async (_method, route) => (route === "/published" ? Promise.reject(new Error("conflict")) : {})),
  };
  const drafts = new DraftRenewer();
  const context = { piApi, sessionSignal: new AbortController().signal };
  reportActivity(context as never, { connection, hasPendingFeedback: false } as never, drafts);
  for (const route of ["/open", "/published", "/done"]) drafts.recordDraft(route, { if_version: 1 });
  drafts.removeDraft("/done");

  piApi.emit("message_end", { message: { role: "toolResult" } });
  await vi.advanceTimersByTimeAsync(300_000);
  piApi.emit("agent_end");
  await vi.advanceTimersByTimeAsync(300_000);

  const postedRoutes = connection.postInBackground.mock.calls.map(([route]) => route.split("/").at(-1));
  expect(postedRoutes).toEqual([...Array(20).fill("renew"), "end"]);
  expect(connection.request.mock.calls.map(([, route]) => route)).toEqual(["/open", "/published", "/open", "/open"]);
});
