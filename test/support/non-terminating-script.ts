/** A script that never ends. It starts a child in a process group of its own, then writes both ids to `pids`. */
export const nonTerminatingScript = `
  const { spawn } = require("node:child_process");
  const fs = require("node:fs");
  const child = spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"], { detached: true, stdio: "ignore" });
  fs.writeFileSync("pids.tmp", JSON.stringify([process.pid, child.pid]));
  fs.renameSync("pids.tmp", "pids");
  setInterval(() => {}, 1000);
`;
