// Preloaded into the server process, so that tests can advance its clock and run SQL on its connection.
// A test writes a command to order.json in the server's directory. The file is deleted once the command has run.
const { existsSync, readFileSync, rmSync } = require("node:fs");
const { DatabaseSync } = require("node:sqlite");

const originalNow = Date.now;
let clockOffsetMs = 0;
Date.now = () => originalNow() + clockOffsetMs;

let database;
const { exec } = DatabaseSync.prototype;
DatabaseSync.prototype.exec = function (sql) {
  database = this;
  return exec.call(this, sql);
};

// The server's two-second sweep runs after each command and at no other time.
const sweepCallbacks = [];
const originalSetInterval = setInterval;
globalThis.setInterval = (callback, ...rest) => {
  if (rest[0] !== 2000) return originalSetInterval(callback, ...rest);
  sweepCallbacks.push(callback);
};

originalSetInterval(() => {
  if (!existsSync("order.json")) return;
  const { seconds = 0, sql } = JSON.parse(readFileSync("order.json", "utf8"));
  clockOffsetMs += seconds * 1000;
  if (sql) database.exec(sql);
  for (const sweep of sweepCallbacks) sweep();
  rmSync("order.json");
}, 10).unref();
