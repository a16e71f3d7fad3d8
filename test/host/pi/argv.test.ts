import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { getPiFlagValue, parsePiFlags } from "../../../host/pi/argv.ts";
import { getPiFacts } from "../../../host/pi/facts.ts";
import { piCommand } from "../../../host/pi/pi-command.ts";
import { isTerminal } from "../../../host/pi/terminal.ts";
import { piVersions } from "../../support/pi-versions.ts";

function stubPiArguments(...args: string[]) {
  const { argv } = process;
  process.argv = [process.execPath, "/$bunfs/root/pi", ...args];
  onTestFinished(() => {
    process.argv = argv;
  });
}

test.each(piVersions)("agrees with the parser of $name on each of its flags", async (piVersion) => {
  const parserFile = join(dirname(piVersion.sdk), "cli/args.js");
  const { parseArgs } = await import(pathToFileURL(parserFile).href);
  const flags = [...readFileSync(parserFile, "utf8").matchAll(/arg === "(-[\w-]+)"/g)].map(([, flag]) => flag);
  expect(flags).toContain("--system-prompt");
  const chunk = fc.oneof(
    fc.constantFrom(...flags.filter((flag) => flag !== "--mode")).map((flag) => [flag, "-e", "a.ts"]),
    fc.constantFrom(["--mode", "rpc"], ["--mode", "json"], ["use --mode rpc"], ["--mode=rpc"], ["--custom"], ["-ne"]),
  );
  await fc.assert(
    fc.property(fc.array(chunk, { maxLength: 4 }), (chunks) => {
      const args = chunks.flat();
      const { mode, extensions = [] } = parseArgs(args);
      expect(getPiFlagValue("--mode", args)).toBe(mode);
      expect(parsePiFlags(args).flatMap(({ name, value }) => (name === "--extension" ? value : []))).toEqual(
        extensions,
      );
    }),
    { seed: 7, numRuns: 1000 },
  );
});

test.each([
  [["Explain --mode rpc"], true],
  [["--system-prompt", "--mode", "rpc"], true],
  [["--mode", "rpc", "--mode", "text"], true],
  [["--mode", "rpc"], false],
])("on Pi 0.73 with the arguments %j, isTerminal is %s", (args, expected) => {
  stubPiArguments(...args);
  expect(isTerminal({ hasUI: true })).toBe(expected);
});

test("the tool allowlist ignores `--tools` in a flag's value or a prompt", () => {
  stubPiArguments("-t", "read, +grep", "--system-prompt", "--tools", "bash", "--", "-t", "write");
  expect(getPiFacts({ getAllTools: () => [] }, {}).allowlist).toEqual(["read", "grep"]);
});

test("a child Pi inherits flags, but not a flag's value or a prompt that looks like one", () => {
  stubPiArguments("-ne", "-xt", "bash", "-e", "npm:a", "--name", "--offline", "--", "-e", "npm:b");
  const cwd = process.cwd();
  expect(piCommand({ pi: {}, cwd }, cwd).slice(1, -2)).toEqual([
    "--no-extensions",
    "--exclude-tools",
    "bash",
    "--extension",
    "npm:a",
  ]);
});
