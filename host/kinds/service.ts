import type { ServiceModule } from "../api/modules.ts";
import type { Kind } from "./kind.ts";
import { describeModuleExecution } from "./shared/module-execution.ts";

export const service: Kind<"service"> = {
  describeExecution: describeModuleExecution,

  activate(active, { pi, ctx, runtime }) {
    for (const planned of active) {
      const runService = async (): Promise<void> => {
        const run = await runtime.loadFunction<ServiceModule>(planned);
        if (!runtime.lifetime.signal.aborted) await run(runtime.contexts.create(planned, { pi: ctx, piApi: pi }));
      };
      const counters = runtime.statistics.getCapabilityCounters(planned.capability.id);
      counters.calls++;
      // Not awaited: a service must not delay Pi's start.
      runtime.lifetime.track(runService()).catch((error: unknown) => {
        counters.failures++;
        runtime.reporter.reportFailure(planned, error);
      });
    }
  },
};
