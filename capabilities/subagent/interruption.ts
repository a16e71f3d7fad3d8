import type { Context } from "@cratis/pi";
import type { ActiveRun } from "./registry.ts";

/** Records the background runs that a reload or the session's end stops, because the model expects their answers. */
export function reportInterruptedRuns(
  { piApi, sessionSignal, onShutdown }: Context,
  active: ReadonlyMap<number, ActiveRun>,
): void {
  // The runs may have left `active` by the time that the cleanup is called.
  let interrupted: ActiveRun[] = [];
  sessionSignal.addEventListener("abort", () => {
    interrupted = [...active.values()].filter(({ isBackground }) => isBackground);
  });
  onShutdown(() => {
    if (interrupted.length === 0) return;
    const names = interrupted.map(({ run }) => `#${run.id} ${run.agent}`).join(", ");
    const content = `Stopped because the session was reloaded or ended: ${names}. No answer will arrive. A call with "id" and "task" continues a run.`;
    piApi.sendMessage({ customType: "subagent", content, display: true });
  });
}
