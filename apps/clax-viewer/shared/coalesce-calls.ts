/** Serializes `task`. All calls made during a run are coalesced into one subsequent run. */
export function coalesceCalls(task: () => Promise<void>): () => Promise<void> {
  let lastRun = Promise.resolve();
  let isQueued = false;
  const runTask = (): Promise<void> => {
    isQueued = false;
    return task();
  };
  return () => {
    if (!isQueued) lastRun = lastRun.then(runTask, runTask);
    isQueued = true;
    return lastRun;
  };
}
