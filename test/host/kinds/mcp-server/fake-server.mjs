// A fake MCP server. FAKE_SERVER_MODE selects a failure mode; as `cratis screenplay mcp` it imitates Screenplay.
import { spawn } from "node:child_process";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const args = process.argv.slice(2);
const isScreenplay = args[0] === "screenplay" || args[0] === "--version";
const settings = existsSync("fake-server.json") ? JSON.parse(readFileSync("fake-server.json", "utf8")) : {};
const mode = process.env.FAKE_SERVER_MODE ?? "server";
const log = (entry) => appendFileSync("fake-server.log", `${JSON.stringify({ mode, pid: process.pid, ...entry })}\n`);
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const createTextResult = (text) => ({ content: [{ type: "text", text }] });
const waitForever = () => new Promise(() => undefined);

function writeForever(stream, chunk) {
  const write = () => stream.write(chunk, write);
  write();
  return waitForever();
}

let resolveFirstCall;
const tools = {
  echo: ({ words }) => createTextResult(words),
  pid: () => createTextResult(String(process.pid)),
  launch: () => createTextResult(JSON.stringify({ args, env: process.env, cwd: process.cwd() })),
  fail: () => ({ ...createTextResult("Tool error."), isError: true }),
  reject: () => Promise.reject(new Error("Request rejected")),
  huge: () => createTextResult("0123456789".repeat(100_000)),
  // Responds only after a second call has arrived.
  barrier: () =>
    new Promise((resolve) => {
      if (resolveFirstCall)
        for (const resolveCall of [resolveFirstCall, resolve]) resolveCall(createTextResult("released"));
      resolveFirstCall = resolve;
    }),
  grow() {
    tools.grown = () => createTextResult("grown");
    delete tools.grow;
    send({ method: "notifications/tools/list_changed" });
    return createTextResult("growing");
  },
  noise() {
    process.stdout.write('Listening...\n{"level":"info"}\n');
    return createTextResult("heard");
  },
  wait: () => spawn(process.execPath, ["endless.cjs"], { stdio: "ignore" }) && waitForever(),
  ignore: waitForever,
  freeze: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
  flood: () => writeForever(process.stdout, "y\n".repeat(1000)),
  "flood-line": () => writeForever(process.stdout, "y".repeat(1_000_000)),
  "flood-errors": () => writeForever(process.stderr, "y".repeat(1_000_000)),
  crash: () => new Promise(() => process.stderr.write("Fatal error\n", () => process.exit(3))),
};

const screenplayTools = {
  "describe-application": () => ({ ...createTextResult("A shop."), structuredContent: { slices: 2 } }),
  apply({ outcome, failureKind, code }) {
    if (code) return Promise.reject({ code, message: "Invalid arguments" });
    if (failureKind)
      return {
        ...createTextResult(JSON.stringify({ failureKind })),
        structuredContent: { failureKind },
        isError: true,
      };
    return (tools[outcome] ?? (() => createTextResult("Applied.")))();
  },
  "recover-workspace": () => createTextResult("Recovered."),
  ...(settings.extraTool && { [settings.extraTool]: waitForever }),
};
const activeTools = isScreenplay ? screenplayTools : tools;

const listTools = () => [
  ...Object.keys(activeTools).map((name) => ({
    name,
    description: `Does ${name}.`,
    inputSchema: { type: "object" },
    annotations: { readOnlyHint: name === "describe-application" },
  })),
  ...(mode === "invalid" ? [{ name: "shapeless", inputSchema: { type: "string" } }] : []),
];

const methods = {
  initialize: () => ({
    protocolVersion: "2025-06-18",
    capabilities: mode === "toolless" ? {} : { tools: {} },
    serverInfo: { name: isScreenplay ? "cratis.screenplay" : "fake-server", version: "1" },
  }),
  ping: () => ({}),
  "tools/list"({ cursor = "0" }) {
    if (mode === "malformed") return { tools: "none" };
    const end = Number(cursor) + 5;
    const hasMore = mode === "endless" || end < listTools().length;
    return { tools: listTools().slice(Number(cursor), end), ...(hasMore && { nextCursor: String(end) }) };
  },
  "tools/call"({ name, arguments: toolArguments }) {
    log({ event: "call", name });
    return activeTools[name](toolArguments);
  },
};

if (args[0] === "--version") {
  log({ event: "version" });
  console.log(settings.version ?? "3.46.1+build.7");
  process.exit();
}
log({ event: "start", args });
// Keep running after standard input closes, as some real servers do.
setInterval(() => undefined, 1000);
process.stdin.on("end", () => setTimeout(() => log({ event: "exit" }) ?? process.exit(), 50));
if (process.env.TOKEN) console.error(`Using the token ${process.env.TOKEN}`);
if (mode === "crashing" || settings.dying) await tools.crash();
if (mode === "silent") await waitForever();

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) log({ event: method });
  else {
    Promise.resolve(methods[method](params)).then(
      (result) => send({ id, result }),
      ({ code = -32603, message }) => send({ id, error: { code, message } }),
    );
  }
}
