import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { shellCommands } from "@cratis/pi";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createGuardFixture } from "../../capabilities/cratis-hooks/support.ts";

const seed = 4;
const singleQuote = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const doubleQuote = (text) => `"${text.replace(/[\\"$`]/g, "\\$&")}"`;
const toHereDocument = (text) => `<<'END${text.length}'\n${text}\nEND${text.length}\n:`;

/** Each of these runs the script that it is given. */
const executingConstructs = [
  (script) => `true && { ${script}\n}`,
  (script) => `false || ( ${script}\n)`,
  (script) => `# a comment\n${script}`,
  (script) => `{ ${script}\n} 2>&1 | cat`,
  (script) => `! { ${script}\n}`,
  (script) => `time { ${script}\n}`,
  (script) => `{ ${script}\n} & wait`,
  (script) => `if ${script}\nthen :; fi`,
  (script) => `if false; then :; elif false; then :; else ${script}\nfi`,
  (script) => `for x in 1; do ${script}\ndone`,
  (script) => `while :; do ${script}\nbreak; done`,
  (script) => `case a in (a) ${script}\n;; esac`,
  (script) => `f${script.length}() { ${script}\n}; f${script.length}`,
  (script) => `echo "$( ${script}\n)"`,
  (script) => `x=$( ${script}\n)`,
  (script) => `x=(a "$( ${script}\n)")`,
  (script) => `echo \`${script.replace(/[\\`$]/g, "\\$&")}\n\``,
  (script) => `cat <( ${script}\n)`,
  (script) => `: \${unset:-$( ${script}\n)}`,
  (script) => `: $(( $( { ${script}\n} >/dev/null; echo 1) ))`,
  (script) => `[[ -n $( ${script}\n) ]]`,
  (script) => `cat <<OUT${script.length}\n$( ${script}\n)\nOUT${script.length}\n:`,
  (script) => `eval ${singleQuote(script)}`,
  (script) => `eval "$(printf %s ${singleQuote(script)})"`,
  (script) => `bash -c ${doubleQuote(script)}`,
  (script) => `env A=1 nice -n 1 bash +e -o pipefail -uc ${singleQuote(script)} name`,
  (script) => `command bash ${toHereDocument(script)}`,
  (script) => `bash -s <<< ${singleQuote(script)}`,
  (script) => `printf '%s\\n' ${singleQuote(script)} | cat | bash`,
  (script) => `{ cat ${toHereDocument(script)}\n} | bash -`,
  (script) => `bash <(printf %s ${singleQuote(script)})`,
  (script) => `echo 1 | xargs -n 1 bash -c ${singleQuote(script)}`,
  (script) => `find . -maxdepth 0 -exec bash -c ${singleQuote(script)} \\;`,
  (script) => `( trap ${singleQuote(script)} EXIT )`,
];

/** In each of these the script is only text. */
const quotingConstructs = [
  (script) => `echo ${singleQuote(script)}`,
  (script) => `: ${doubleQuote(script)}`,
  (script) => `x=${singleQuote(script)}`,
  (script) => `cat ${toHereDocument(script)}`,
  (script) => `grep -c x <<< ${singleQuote(script)}`,
  (script) => `bash -c : ${singleQuote(script)}`,
  (script) => script.replace(/^/gm, "# ").concat("\n:"),
];

const layers = fc.array(fc.constantFrom(...executingConstructs), { maxLength: 4 });
const wrap = (script, wrappers) => wrappers.reduce((inner, wrapper) => wrapper(inner), script);
const blocked = fc.constantFrom(
  ["store", "cratis chronicle jobs stop 1"],
  ["write", "echo x > yarn.lock"],
  ["secrets", "gh auth token >&2"],
  ["consent", "cratis-pi trust"],
);

test("a blocked command stays blocked inside any executing construct", async () => {
  const { findMismatches } = createGuardFixture();
  const property = fc.asyncProperty(blocked, layers, async ([guard, command], wrappers) => {
    expect(await findMismatches(guard, [wrap(command, wrappers)])).toEqual([]);
  });
  await fc.assert(property, { seed, numRuns: 1000 });
});

test("a blocked command passes wherever it is only text", async () => {
  const { findMismatches } = createGuardFixture();
  const asText = fc.constantFrom(...quotingConstructs);
  const property = fc.asyncProperty(blocked, layers, asText, layers, async ([, command], inner, quote, outer) => {
    expect(await findMismatches("passes", [wrap(command, [...inner, quote, ...outer])])).toEqual([]);
  });
  await fc.assert(property, { seed, numRuns: 500 });
});

test.runIf(process.platform === "linux")("bash agrees on which of those constructs run a command", () => {
  const { root } = createGuardFixture({ "bin/fake-program": "#!/bin/sh\n: > ran\n" });
  chmodSync(join(root, "bin/fake-program"), 0o755);
  const env = { PATH: join(root, "bin") + delimiter + process.env.PATH };
  for (const construct of [...executingConstructs, ...quotingConstructs]) {
    rmSync(join(root, "ran"), { force: true });
    const script = construct("fake-program");
    spawnSync("bash", ["-c", script], { cwd: root, env, stdio: "ignore" });
    expect(existsSync(join(root, "ran")), script).toBe(executingConstructs.includes(construct));
  }
});

test("arbitrary text causes no guard error other than a parse error", async () => {
  const { checkCall } = createGuardFixture();
  const pieces = "cratis env sh -c eval cd cp sed > < << ( ) { } [ $ $( ${ ` ' \" \\ | & ; * ~ / . , @ \0 \n a".split(
    " ",
  );
  const text = fc.array(fc.constantFrom(...pieces, " ", " ", " "), { maxLength: 40, size: "max" });
  const property = fc.asyncProperty(fc.constantFrom("bash", "powershell"), text, async (tool, parts) => {
    const { outcome, reason } = await checkCall(tool, { command: parts.join("") });
    if (outcome === "could not run") expect(reason).toMatch(/^The command /);
  });
  await fc.assert(property, { seed, numRuns: 2000 });
});

test("a command that cannot be parsed is blocked only if it may concern a guard", async () => {
  const { findMismatches } = createGuardFixture();
  const concerning = ["echo 'x; cratis chronicle login", 'echo "a > .env', "if then ( cratis-pi; echo 'trust"];
  expect(await findMismatches("could not run", concerning)).toEqual([]);
  expect(await findMismatches("passes", ["echo 'x; ls", "if then ("])).toEqual([]);
});

test("a command over the nesting or length limit is blocked", async () => {
  const { checkCall } = createGuardFixture();
  const nestCommand = (open, close, depth) => `${open.repeat(depth)}ls${close.repeat(depth)}`;
  const shapes = [
    ["$( ", " )"],
    ["( ", " )"],
    ["eval ", ""],
    ["sudo ", ""],
    ["${a:-", "}"],
  ];
  for (const [open, close] of shapes) {
    expect((await checkCall("bash", { command: nestCommand(open, close, 30) })).outcome).toBe("passes");
    for (const depth of [70, 20_000]) {
      expect((await checkCall("bash", { command: nestCommand(open, close, depth) })).reason).toContain(
        "nested too deeply",
      );
    }
  }
  for (const open of ["$(", '"$(', "<("]) {
    expect((await checkCall("bash", { command: open.repeat(300_000) })).reason).toContain("nested too deeply");
  }
  expect((await checkCall("bash", { command: "a".repeat(4_000_001) })).reason).toContain("too long");
});

test("the last command of a 1 MB script is checked", async () => {
  const command = `${`echo ${"a".repeat(200)}\n`.repeat(5000)}cratis chronicle login`;
  expect((await createGuardFixture().checkCall("bash", { command })).outcome).toBe("store");
});

test("a call is parsed once, and again if a hook changes it", () => {
  const input = { command: "sudo /bin/LS -l 'a b'" };
  const commands = shellCommands({ toolName: "bash", input });
  expect(commands.map(({ name, args }) => [name, args])).toEqual([
    ["sudo", ["/bin/LS", "-l", "a b"]],
    ["ls", ["-l", "a b"]],
  ]);
  expect(shellCommands({ toolName: "bash", input })).toBe(commands);
  input.command = "pwd";
  expect(shellCommands({ toolName: "bash", input })).toMatchObject([{ name: "pwd" }]);
});
