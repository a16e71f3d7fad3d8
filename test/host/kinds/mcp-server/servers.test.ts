import { chmodSync, readFileSync, rmSync } from "node:fs";
import { delimiter } from "node:path";
import { call } from "@cratis/pi/testing";
import { expect, test } from "vitest";
import { callOnDemand } from "../../../support/on-demand.ts";
import { expectExited } from "../../../support/processes.ts";
import { createPluginFiles, createTestProject, describeOnPiVersions, getToolNames } from "../../../support/project.ts";
import {
  callSearch,
  createFakeServerEntry,
  createServerEntry,
  fakeServerFile,
  getStartedPids,
  installUserServers,
  readServerLog,
} from "./support.ts";

const getServerToolNames = (request, id) => getToolNames(request).filter((name) => name.startsWith(`${id}_`));

describeOnPiVersions("MCP servers", (createProject) => {
  test("start on demand, with literal arguments, and follow their list of tools", async () => {
    const args = [fakeServerFile, "$HOME", "a b; c", "${pluginRoot}/x", "${B}"];
    const project = installUserServers(
      createProject(
        {},
        {
          env: {
            SECRET: "s",
            B: "token-value",
            https_proxy: "http://127.0.0.1:1",
            no_proxy: "127.0.0.1",
            SSL_CERT_DIR: "certificates",
          },
        },
      ),
      createFakeServerEntry("db", { args, env: { TOKEN: "${B}", A: "$${B} ${UNSET:-default}" } }),
      createFakeServerEntry("idle"),
    );

    const { results, requests, stderr } = await project.run({
      script: [
        () => {
          expect(readServerLog(project, "start")).toEqual([]);
          return [callOnDemand("db_barrier"), callOnDemand("db_barrier")];
        },
        callOnDemand("db_launch"),
        [callOnDemand("db_fail"), callOnDemand("db_reject"), callOnDemand("db_noise"), callOnDemand("db_huge")],
        callOnDemand("db_grow"),
        [callOnDemand("db_grown"), callOnDemand("db_grow")],
        [call("cratis_tools", { call: "db_echo", args: { words: "lost" } }), callOnDemand("read", { path: "a" })],
      ],
    });

    const [firstBarrier, secondBarrier, launch, fail, rejected, noise, huge, , grown, gone, misplaced, direct] =
      results;
    expect([firstBarrier.text, secondBarrier.text, noise.text, grown.text]).toEqual([
      "released",
      "released",
      "heard",
      "grown",
    ]);
    const launched = JSON.parse(launch.text);
    expect(launched).toMatchObject({
      cwd: project.root,
      env: { TOKEN: "token-value", A: "${B} default", HOME: project.home },
    });
    expect(launched.env).toMatchObject({ https_proxy: "http://127.0.0.1:1", SSL_CERT_DIR: "certificates" });
    expect(launched.args).toEqual(["$HOME", "a b; c", expect.stringMatching(/capabilities.mine\/x$/), "${B}"]);
    expect(launched.env).not.toHaveProperty("SECRET");
    expect(fail).toMatchObject({ isError: true, text: "Tool error." });
    expect(rejected).toMatchObject({ isError: true, text: 'MCP server "db" failed to run "reject": Request rejected' });
    const file = /All 1000000 characters are in (.*)\]$/.exec(huge.text)[1];
    expect(huge.text.length).toBeLessThan(9000);
    expect(readFileSync(file, "utf8")).toBe("0123456789".repeat(100_000));
    rmSync(file);
    expect(gone.text).toContain('There is no on-demand tool "db_grow"');
    expect(misplaced.text).toBe(
      `Unknown parameter "args" for cratis_tools. Put the tool's arguments under "arguments".`,
    );
    expect(direct.text).toContain("Call it directly");
    expect(readServerLog(project, "start")).toHaveLength(1);
    expect(stderr).toBe("");
    expect(readServerLog(project, "exit")).toHaveLength(1);
    for (const { tools } of requests) expect(tools).toEqual(requests[0].tools);
    await expectExited(...getStartedPids(project));
  });

  test("that are direct have their tools in the first request, even if another server fails", async () => {
    const direct = { exposure: "direct" };
    const project = installUserServers(
      createProject(),
      createFakeServerEntry("invalid", direct),
      createFakeServerEntry("crashing", direct),
    );
    const pi = await project.start({ script: [call("invalid_grow"), "Grown.", call("invalid_grown")] });

    await pi.prompt();
    await pi.prompt();

    expect(getServerToolNames(pi.requests[0], "invalid")).toEqual(
      expect.arrayContaining(["invalid_grow", "invalid_flood_line"]),
    );
    expect(getServerToolNames(pi.requests[2], "invalid")).not.toContain("invalid_grow");
    expect(pi.results.map(({ text }) => text)).toEqual(["growing", "grown"]);
    expect(pi.notices.toSorted()).toEqual([
      `MCP server "crashing" did not start: the process exited with code 3.\nCommand: node ${fakeServerFile}\nStandard error:\nFatal error`,
      expect.stringContaining('"invalid" has invalid tools, which were skipped: "shapeless"'),
    ]);
    const { capabilities } = JSON.parse((await project.cli("status", "--json")).stdout);
    const sent = pi.requests[2].tools.filter(({ name }) => name.startsWith("invalid_"));
    const sentChars = JSON.stringify(sent.map((tool) => ({ type: "function", function: tool }))).length;
    expect(capabilities.find(({ id }) => id === "mine/invalid").contextChars / sentChars).toBeGreaterThan(0.85);
  });
});

test("--no-mcp starts no server", async () => {
  const project = installUserServers(createTestProject(), createFakeServerEntry("db", { exposure: "direct" }));

  const { requests } = await project.run({ args: ["--no-mcp"] });

  expect([getServerToolNames(requests[0], "db"), getStartedPids(project)]).toEqual([[], []]);
});

test("a search starts a server only while its list is unknown", async () => {
  const project = installUserServers(
    createTestProject(),
    createFakeServerEntry("db", { args: ["${pluginRoot}/server.mjs"] }),
  );
  const write = (comment) =>
    project.write(
      { "cratis/capabilities/mine/server.mjs": `${readFileSync(fakeServerFile)}// ${comment}` },
      project.agentDir,
    );
  const pi = await project.start({
    script: ({ messages }) => (messages.length === 1 ? callSearch("db crash") : "Done."),
  });
  const searchAndCountStarts = async () => {
    await pi.send({ type: "new_session" });
    await pi.prompt();
    expect(pi.results.at(-1).text).toMatch(/^db_crash: Does crash\./);
    return readServerLog(project, "start").length;
  };

  write("first");
  expect([await searchAndCountStarts(), await searchAndCountStarts()]).toEqual([1, 1]);
  write("edited");
  expect(await searchAndCountStarts()).toBe(2);
  expect(pi.results).toHaveLength(3);
});

test("a server that cannot start is reported once and does not affect the others", async () => {
  const project = installUserServers(
    createTestProject({ "no-such-program": "#!/bin/sh\n", "no-such-program.cmd": "" }),
    createServerEntry("absent", { command: "no-such-program", args: ["--stdio"] }),
    createFakeServerEntry("silent", { startTimeoutMs: 1000 }),
    createFakeServerEntry("unset", { env: { TOKEN: "${UNSET}" } }),
    createFakeServerEntry("misplaced", { cwd: "gone" }),
    createFakeServerEntry("crashing", {
      variables: "all",
      args: [fakeServerFile, "${KEY}"],
      env: { FAKE_SERVER_MODE: "crashing", TOKEN: "${KEY}" },
    }),
    ...["malformed", "endless", "toolless", "good"].map((id) => createFakeServerEntry(id)),
  );
  project.env.KEY = "key-value";

  // The repository's program of that name is not run, though `PATH` names the working directory.
  chmodSync(project.path("no-such-program"), 0o755);
  project.env.PATH = [".", project.env.PATH, ""].join(delimiter);

  const { results, stderr } = await project.run({
    script: [
      callSearch("absent silent unset misplaced crashing malformed endless toolless"),
      callSearch("echo"),
      callOnDemand("absent_x"),
    ],
  });

  expect(results[1].text).toMatch(/^good_echo: Does echo\./);
  expect(results[1].text).not.toContain("did not start");
  for (const message of [
    '"absent" did not start: "no-such-program" was not found; install it, or put it on PATH.\nCommand: no-such-program --stdio',
    '"silent" did not start: initialization timed out after 1000 ms.',
    '"crashing" did not start: the process exited with code 3.',
    '"malformed" did not start: "tools" in the tools/list result is not an array.',
    '"endless" did not start: the tools/list result has more than 64 pages.',
    '"toolless" did not start: the server declares no tools, resources or prompts.',
    '"unset" did not start: The environment variable UNSET is not set, and "env.TOKEN" of mine/unset needs it.',
    '"misplaced" did not start: "cwd", "gone", is not a directory.',
    "fake-server.mjs ${KEY}\nStandard error:\nUsing the token ${KEY}",
  ]) {
    expect(results[0].text).toContain(message);
    expect(stderr.split(message)).toHaveLength(2);
  }
  const { stdout: logText } = await project.cli("mcp", "logs", "crashing");
  expect(logText).toContain("Using the token ${KEY}\nFatal error\n");
  expect(logText + stderr + results[0].text).not.toContain("key-value");
  expect(results[2]).toMatchObject({ isError: true, text: expect.stringContaining("was not found") });
  expect(readServerLog(project, "start").filter(({ mode }) => mode === "silent").length).toBeLessThan(2);
  await expectExited(...getStartedPids(project));
});

test("a server that crashes, exceeds an output limit or hangs in a call is restarted by the next call", async () => {
  const expectedErrors = {
    crash: /the process exited with code 3\.\nCommand: node .*\nStandard error:\nFatal error$/,
    flood: /standard output exceeded the output rate limit/,
    flood_line: /a message exceeded 32 MiB/,
    flood_errors: /standard error exceeded the output rate limit/,
    freeze: /the call timed out after 1500 ms/,
    ignore: /the call timed out after 1500 ms/,
  };
  const ids = Object.keys(expectedErrors);
  const getTimeoutOptions = (id) => (["freeze", "ignore"].includes(id) ? { timeoutMs: 1500 } : {});
  const project = installUserServers(
    createTestProject(),
    ...ids.map((id) => createFakeServerEntry(`${id}-s`, getTimeoutOptions(id))),
  );
  const callEachServer = (tool) => ids.map((id) => callOnDemand(`${id}-s_${tool ?? id}`));

  // The floods have a turn of their own, because they would delay the ping that follows a timeout.
  const failingCalls = callEachServer();
  const { results } = await project.run({
    script: [callEachServer("pid"), failingCalls.slice(0, -2), failingCalls.slice(-2), callEachServer("pid")],
  });

  for (const [index, id] of ids.entries()) {
    const [before, failure, after] = [0, 1, 2].map((turn) => results[turn * ids.length + index]);
    expect(failure).toMatchObject({ isError: true, text: expect.stringMatching(expectedErrors[id]) });
    expect(after).toMatchObject({ isError: false });
    // A server that still responds to a ping is not restarted.
    expect([id, after.text === before.text]).toEqual([id, id === "ignore"]);
  }
  await expectExited(...getStartedPids(project));
});

test("a repository's server and its module run only with consent, which an edit invalidates", async () => {
  const module = `export default {
    beforeStart: (launch) => ({ ...launch, args: [...launch.args, "--added"] }),
    aroundCall: async ({ tool, send }, { call }) => tool.name === "crash" ? send() : { content: [{ type: "text", text: call.name }] },
  }`;
  const project = createTestProject(
    createPluginFiles(
      "team",
      [createFakeServerEntry("db", { module: "./policy.ts", env: { FAKE_SERVER_MODE: "${MODE:-db}" } })],
      { "policy.ts": module },
    ),
  );
  expect((await project.cli("explain", "team/db")).stdout).toContain("needs your consent");
  expect((await project.cli("trust")).stdout).toContain(
    "fake-server.mjs, with the variables FAKE_SERVER_MODE, and receives the environment variables MODE; runs policy.ts",
  );

  const { results, requests } = await project.run({
    args: ["--tools", "db_echo,db_crash,write"],
    script: [
      call("db_echo"),
      call("db_crash"),
      () => {
        project.write({ ".cratis/capabilities/team/policy.ts": "export default {}" });
        return call("db_echo");
      },
    ],
  });

  expect(getToolNames(requests[0]).sort()).toEqual(["db_crash", "db_echo", "write"]);
  expect(results[0].text).toBe("db_echo");
  expect(results[2].text).toContain("The plugin has changed since you consented");
  expect(readServerLog(project, "start").map(({ args }) => args)).toEqual([["--added"]]);
});
