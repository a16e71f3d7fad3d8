import { describeWake, setWatch } from "../comments/watch.ts";
import { validateUlid } from "../session/validate-ulid.ts";
import { defineTool } from "./define-tool.ts";

export default defineTool<"queue-watch">(async ({ queue, stop }, call) => {
  await setWatch(call, { of: { kind: "queue", id: validateUlid("queue", queue) }, isArmed: true }, !stop);
  return stop ? { queue, watching: false } : { queue, watching: true, wake: describeWake(true) };
});
