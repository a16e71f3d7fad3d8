// Preloaded into Pi. Pi 1.x imports its modules synchronously, so this callback runs when it has done so.
const { writeFileSync } = require("node:fs");
const { isMainThread } = require("node:worker_threads");

const file = process.env.CRATIS_BENCH_MARKER;
delete process.env.NODE_OPTIONS;
if (isMainThread) setImmediate(() => writeFileSync(file, String(process.hrtime.bigint())));
