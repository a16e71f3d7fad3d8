import { call } from "@cratis/pi/testing";
import { expect, test } from "vitest";
import { createPluginFiles, describeOnPiVersions, resolveRepositoryPath } from "../../../support/project.ts";

const write = (path: string, content = "x") => call("write", { path, content });
const createHookEntry = (id: string, overrides: object) => ({
  kind: "hook",
  id,
  event: "tool_call",
  match: { paths: [`${id}/**`] },
  ...overrides,
});

describeOnPiVersions("hooks", (createProject) => {
  test("match before import, enforce their timeout and follow their failure policy, with only cratis-hooks loaded", async () => {
    const project = createProject(
      createPluginFiles(
        "acme",
        [
          createHookEntry("vendor", { message: "It is vendored." }),
          createHookEntry("todo", {
            event: "tool_result",
            match: { tools: ["write"], pattern: "^TODO" },
            message: "File an issue.",
          }),
          createHookEntry("runaway", { match: { paths: ["runaway/**"], pattern: "^(a+)+$" }, message: "Never." }),
          createHookEntry("throws", { module: "./throws.mjs" }),
          createHookEntry("warns", { module: "./throws.mjs", onError: "warn" }),
          createHookEntry("hangs", { module: "./hangs.js", timeoutMs: 50 }),
          createHookEntry("syntax", { module: "./syntax.ts" }),
          createHookEntry("patches", { module: "./patches.ts" }),
          createHookEntry("after", { event: "tool_result", guard: true, module: "./throws.mjs" }),
          createHookEntry("never", { module: "./never.ts" }),
        ],
        {
          "throws.mjs": 'export default () => { throw new Error("hook error") }',
          "hangs.js":
            'module.exports = (_event, { signal, notify }) => new Promise(() => signal.addEventListener("abort", () => notify("told to stop", "warning")))',
          "syntax.ts": "export default (",
          "patches.ts": 'export default (event) => { event.input.content = "patched" }',
          "never.ts": 'console.error("never was imported"); export default () => {}',
        },
      ),
      { settings: { packages: [] } },
    );
    await project.cli("trust");

    const { results, stderr } = await project.run({
      args: ["-e", resolveRepositoryPath("dist/cratis-hooks.js")],
      script: [
        write("Vendor/a.js"),
        write("a.txt", "one\nTODO: two"),
        write("runaway/a", `${"a".repeat(60)}b`),
        ...["throws", "throws", "warns", "hangs", "syntax", "patches", "after"].map((directory) =>
          write(`${directory}/a`),
        ),
      ],
    });

    expect(results.map(({ isError }) => isError)).toEqual([
      true,
      false,
      true,
      true,
      true,
      false,
      true,
      true,
      false,
      true,
    ]);
    expect(results[0].text).toBe("BLOCKED by acme/vendor: It is vendored.");
    expect(results[1].text).toContain("[acme/todo] File an issue.");
    expect(results[2].text).toContain("acme/runaway COULD NOT RUN");
    expect(results[3].text).toMatch(/acme\/throws COULD NOT RUN.*not a refusal: hook error/);
    expect(results[6].text).toContain("Hook acme/hangs timed out after 50 ms.");
    expect(results[7].text).toContain("acme/syntax COULD NOT RUN");
    expect(results[9].text).toMatch(/acme\/after COULD NOT RUN, so this result is withheld\. The call itself ran/);
    expect(project.read("patches/a")).toBe("patched");
    expect(stderr.match(/acme\/throws failed/g)).toHaveLength(1);
    expect(stderr).toContain("acme/warns failed: hook error");
    expect(stderr).toContain("told to stop");
    expect(stderr).not.toContain("never was imported");
  });

  test("services, commands and session hooks start with each session and stop with it, in order", async () => {
    const log =
      'import { appendFileSync } from "node:fs"; export const log = (line) => appendFileSync("log", line + "\\n");';
    const project = createProject(
      createPluginFiles(
        "acme",
        [
          { kind: "hook", id: "start", event: "session_start", module: "./event.ts" },
          { kind: "hook", id: "stop", event: "session_shutdown", module: "./event.ts" },
          { kind: "service", id: "loop", module: "./loop.ts" },
          { kind: "service", id: "dies", module: "./dies.ts" },
          { kind: "command", id: "echo", name: "echo", description: "Echoes.", module: "./echo.ts" },
        ],
        {
          "log.ts": log,
          "event.ts":
            'import { log } from "./log"; export default (event, { signal }) => log(`${event.type} ${event.reason} ${signal.aborted}`)',
          "loop.ts": `import { log } from "./log.ts";
            export default async ({ signal, onShutdown, notify }) => {
              onShutdown(() => log("first added"));
              onShutdown(() => { throw new Error("leaky") });
              onShutdown(() => log("last added"));
              notify("looping");
              await new Promise((resolve) => signal.addEventListener("abort", resolve));
              log("loop ended");
            }`,
          "dies.ts": 'export default () => Promise.reject(new Error("no port"))',
          "echo.ts": 'export default (args, { pi }) => `${pi ? "Pi" : "shell"}: ${args.join("|")}`',
        },
      ),
    );
    await project.cli("trust");
    const pi = await project.start();

    await pi.waitFor(({ message }) => message === "looping");
    expect(await pi.command('/echo a "b c"')).toContain("Pi: a|b c");
    const from = pi.events.length;
    await pi.send({ type: "new_session" });
    await pi.waitFor(({ message }) => message === "looping", from);
    pi.child.kill("SIGTERM");
    await pi.exited;

    const getExpectedLog = (start: string, end: string) => [
      `session_start ${start} false`,
      "loop ended",
      "last added",
      "first added",
      `session_shutdown ${end} false`,
    ];
    expect(project.read("log").trim().split("\n")).toEqual([
      ...getExpectedLog("startup", "new"),
      ...getExpectedLog("new", "quit"),
    ]);
    expect(pi.notices).toEqual(
      expect.arrayContaining([expect.stringContaining("acme/dies failed: no port"), "Cleanup failed: leaky"]),
    );
    expect((await project.cli("echo", "a", "b c")).stdout).toBe("shell: a|b c\n");
  });
});
