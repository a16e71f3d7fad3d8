import { localizeClips } from "../comments/clips.ts";
import { describeThread, findThread, untrustedCommentsNote } from "../comments/threads.ts";
import { getRemoteFields } from "../session/targets.ts";
import { throwInvalidArgs } from "../transport/errors.ts";
import { sessionRoute } from "../transport/request.ts";
import { defineTool } from "./define-tool.ts";

export default defineTool<"comments-handoff">(async (args, call) => {
  const { thread_id, to } = args;
  if (to?.trim() === "") throwInvalidArgs("to is blank. Leave it out to release the thread.");
  const { target, route } = await findThread(call, args);
  // The session's route does not name the artifact, so this checks that the thread is on it.
  if (!target.remoteInstance) await call.send("GET", route);
  const threadRoute = target.remoteInstance ? route : `${sessionRoute}/threads/${thread_id}`;
  const { thread } = await call.request("POST", `${threadRoute}/handoff`, { body: { to }, requiredFields: ["thread"] });
  return {
    ...call.describePage(target.id),
    released: to === undefined,
    thread: describeThread(await localizeClips(call.client, thread, call.context.signal)),
    note: untrustedCommentsNote,
    ...getRemoteFields(target),
  };
});
