export interface Counters {
  calls: number;
  blocks: number;
  failures: number;
  timeMs: number;
  /** The characters that it has added to the conversation. */
  chars: number;
}

export const createCounters = (): Counters => ({ calls: 0, blocks: 0, failures: 0, timeMs: 0, chars: 0 });

/** The counters of one session, for `/cratis stats`. */
export class Statistics {
  readonly byCapability: Map<string, Counters> = new Map();
  /** By tool name. The report finds each tool's capability, so that a call does not have to. */
  readonly byTool: Map<string, Counters> = new Map();
  requestCount = 0;

  getCapabilityCounters(id: string): Counters {
    return this.byCapability.getOrInsertComputed(id, createCounters);
  }

  getToolCounters(name: string): Counters {
    return this.byTool.getOrInsertComputed(name, createCounters);
  }

  /** Counts `operation` as one call of the capability `id`, and as a failure if it throws. */
  async measureCall<Result>(id: string, operation: () => Promise<Result>): Promise<Result> {
    const counters = this.getCapabilityCounters(id);
    const startTime = performance.now();
    counters.calls++;
    try {
      return await operation();
    } catch (error) {
      counters.failures++;
      throw error;
    } finally {
      counters.timeMs += performance.now() - startTime;
    }
  }
}
