import { appendFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { toPrintable } from "../base/format.ts";
import { type Locations, resolveUserPath } from "../config/locations.ts";
import type { Reporter } from "./reporter.ts";

/** Appends one line. `decision` must contain no command, content, option or variable, which may be secret. */
export type DebugLog = (id: string, decision: string) => void;

/** Returns `undefined` unless `CRATIS_DEBUG` is 1. The log is a file, because standard error is Pi's screen. */
export function createDebugLog(locations: Locations, reporter: Reporter): DebugLog | undefined {
  if (process.env.CRATIS_DEBUG !== "1") return undefined;
  const file = resolveUserPath(locations, "debug.log");
  return (id, decision) => {
    const line = toPrintable(`${new Date().toISOString()} [${process.pid}] ${id}: ${decision}`).replaceAll("\n", " ");
    reporter.tryRead(file, () => {
      if (reporter.notifyOnce(`CRATIS_DEBUG=1: match decisions are logged to ${file}`, "warning"))
        mkdirSync(dirname(file), { recursive: true });
      appendFileSync(file, `${line}\n`, { mode: 0o600 });
    });
  };
}
