// One server, server-everything, behind three clients in their default settings. Ours is `cratis-mcp` loaded alone.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { call, type ScriptedCall, type TestProject } from "@cratis/pi/testing";
import { createEverythingEntry, everythingServerFile, installUserServers } from "../host/kinds/mcp-server/support.ts";
import { callOnDemand } from "../support/on-demand.ts";
import { pi1, resolvePeerPath, resolveRepositoryPath } from "../support/pi-versions.ts";
import { getMarkerEnv, readLoadTime } from "./support/load-time.ts";
import {
  type Benchmark,
  computeMedian,
  createBenchProject,
  otherBuild,
  type Row,
  runInterleaved,
} from "./support/measure.ts";
import { getPeakMemory } from "./support/pi-runs.ts";

const callCount = 30;
const message = "hi";
const config = { mcpServers: { everything: { command: "node", args: [everythingServerFile] } } };

/** Times are from when Pi has loaded its modules, and memory is Pi's own, after the calls. */
async function measureClient(project: TestProject, echo: ScriptedCall, args: string[] = []) {
  const pi = await project.start({ args, env: getMarkerEnv(project), script: Array(callCount).fill(echo) });
  await pi.prompt();
  const megabytes = getPeakMemory(pi.child.pid);
  await pi.close();
  const failed = pi.results.find(({ text }) => !text.includes(`Echo: ${message}`));
  if (failed) throw new Error(`A measured call failed: ${failed.text}`);
  const start = readLoadTime(project);
  const times = pi.requests.map(({ at }) => at - start);
  const perCall = computeMedian(times.slice(6).map((at, index) => at - times[index + 5]));
  return { startUp: times[0], firstResult: times[1], perCall, chars: pi.requests[0].chars, megabytes };
}

/** From its spawn to its first answer, with no client: what any first result must wait for. */
async function measureServerStart() {
  const start = performance.now();
  const child = spawn(process.execPath, [everythingServerFile], { stdio: ["pipe", "pipe", "ignore"] });
  child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 0, method: "ping" })}\n`);
  await once(child.stdout, "data");
  const firstResult = performance.now() - start;
  child.kill();
  await once(child, "exit");
  return { firstResult };
}

export default (async function* () {
  const bare = createBenchProject(
    pi1,
    { "echo.txt": `Echo: ${message}`, "empty.mjs": "export default () => {}" },
    { packages: [] },
  );
  const adapter = createBenchProject(pi1, {}, { packages: [resolvePeerPath("pi-mcp-adapter")] });
  // A project's `.mcp.json` would need approval in a dialog.
  adapter.write({ ".config/mcp/mcp.json": config }, adapter.home);
  const builtIn = createBenchProject(pi1, { ".pi/mcp.json": config }, { packages: [] });
  const code = `return await tools.mcp__everything__echo(${JSON.stringify({ message })})`;
  const read = call("read", { path: "echo.txt" });
  // Each build has its own project, because it would replace the other's plugin cache.
  const createBuildCase = (root: string) => {
    const project = installUserServers(createBenchProject(pi1, {}, { packages: [] }), createEverythingEntry());
    const args = ["-e", join(root, "dist/cratis-mcp.js")];
    return () => measureClient(project, callOnDemand("everything_echo", { message }), args);
  };
  const figures = await runInterleaved<string, string>({
    bare: () => measureClient(bare, read),
    empty: () => measureClient(bare, read, ["-e", "empty.mjs"]),
    server: measureServerStart,
    ours: createBuildCase(resolveRepositoryPath("")),
    ...(otherBuild && { BENCH_COMPARE: createBuildCase(otherBuild) }),
    "pi-mcp-adapter": () => measureClient(adapter, call("mcp", { tool: "everything_echo", args: { message } })),
    "Pi's MCP": () => measureClient(builtIn, call("codemode", { code })),
  });

  const getOverhead = (client: string, figure: string) => figures[client][figure] - figures.bare[figure];
  const lowerBounds: Record<string, Row["baseline"]> = {
    startUp: ["an empty extension", getOverhead("empty", "startUp")],
    firstResult: ["the server's own start", figures.server.firstResult],
  };
  const measures: [string, string, Row["unit"]][] = [
    ["startUp", "MCP: added to start-up", "ms"],
    ["firstResult", "MCP: added to the first result", "ms"],
    ["perCall", "MCP: each call", "ms"],
    ["chars", "MCP: added to each request", "chars"],
    ["megabytes", "MCP: added to Pi's memory", "MB"],
  ];
  for (const [figure, label, unit] of measures) {
    const getFigure = (client: string) =>
      figure === "perCall" ? figures[client][figure] : getOverhead(client, figure);
    for (const other of ["pi-mcp-adapter", "Pi's MCP", ...(otherBuild ? ["BENCH_COMPARE"] : [])]) {
      const targets: Record<string, number> = {
        startUp: getFigure(other),
        chars: getFigure(other),
        firstResult: other === "pi-mcp-adapter" ? getFigure(other) / 2 : undefined,
      };
      yield {
        label,
        piVersion: pi1,
        unit,
        value: getFigure("ours"),
        baseline: [other, getFigure(other)],
        limit: targets[figure],
      };
    }
    if (lowerBounds[figure])
      yield { label, piVersion: pi1, unit, value: getFigure("ours"), baseline: lowerBounds[figure] };
  }
} satisfies Benchmark);
