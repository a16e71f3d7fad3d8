import { createContext, Script } from "node:vm";

// Stateless between calls, so sessions can share it. Creating a context costs 1 ms.
let sandbox: { work?: () => unknown } | undefined;
let script: Script | undefined;

/** Runs synchronous `work`, such as an untrusted regular expression, and throws if it takes longer than `ms`. */
export function withinTime<Result>(ms: number, work: () => Result): Result {
  sandbox ??= createContext();
  script ??= new Script("work()");
  sandbox.work = work;
  try {
    return script.runInContext(sandbox, { timeout: ms });
  } finally {
    sandbox.work = undefined;
  }
}
