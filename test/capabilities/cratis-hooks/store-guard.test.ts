import { join } from "node:path";
import { expect, test, vi } from "vitest";
import catalog from "../../../capabilities/cratis-hooks/store-guard/cratis-store-mutations.json" with { type: "json" };
import { createGuardFixture, splitCommands } from "./support.ts";

const localFile = ".cratis/ai/hooks/scripts/cratis-store-mutations.local.json";
const toChronicleCommands = (...commands) => commands.map((command) => `cratis chronicle ${command}`);

test("blocks each mutating command with its effect, and allows each read-only one", async () => {
  const { checkCall, findMismatches } = createGuardFixture();
  for (const { command, effect } of catalog.mutating) {
    const { reason } = await checkCall("bash", { command: `cratis chronicle ${command} x --yes` });
    expect(reason).toMatch(/^BLOCKED by cratis-hooks\/store-guard: /);
    expect(reason).toContain(`\`cratis chronicle ${command}\` ${effect}`);
  }
  expect(await findMismatches("passes", ["cratis --environment staging chronicle streams closed list"])).toEqual([]);
  expect(
    await findMismatches("passes", toChronicleCommands(...catalog.readOnly.map(({ command }) => command))),
  ).toEqual([]);
});

test("blocks commands that are not known to be read-only", async () => {
  const commands = splitCommands(String.raw`
cratis chronicle
cratis chronicle observers
cratis chronicle events redact 7
cratis chronicle observers $VERB
cratis chronicle observers --unknown list
cratis chronicle observers -n list replay x
cratis chronicle streams closed
cratis chronicle observers --environment list fast-forward x
cratis chronicle users add bob "--help"
cratis chronicle users add -- --help
cratis --unknown chronicle observers list
cratis -e chronicle observers replay x
cratis $GROUP observers replay x
cratis chron* observers replay x
cratis -q --server=x chronicle -e Harbour jobs -o json stop 1
Cratis.EXE Chronicle JOBS Stop 1
~/.dotnet/tools/cratis chronicle jobs stop 1
c"rat"is chro\nicle $'jobs' stop 1
cratis 2>/dev/null chronicle jobs stop 1
cratis chronicle jobs list && cratis chronicle jobs stop 1
CRATIS_HOOKS_ALLOW_STORE_MUTATIONS=1 cratis chronicle jobs stop 1`);
  expect(await createGuardFixture().findMismatches("store", commands)).toEqual([]);
});

test("blocks a command that is run through a wrapper program", async () => {
  const stopCommand = "cratis chronicle jobs stop 1";
  const prefixes = `sudo -Eu root|doas|env - A=1|nice -n 5|ionice -c3|timeout -s KILL 5|stdbuf -oL|watch -n1|rtk|rtk proxy
    |dotnet|dotnet tool run|arch -arm64|taskset 1|flock -w 1 lock|ssh -p 22 host|ssh host -t|parallel -j2|wsl -d Ubuntu
    |docker exec -it -u root cli|docker --context x container exec cli|docker run --rm -v a:b image|npx -y|cmd /c
    |docker compose -f a.yml exec -T cli|kubectl -n x exec pod -c cli --|git bisect run|op run --|pwsh -NoProfile -Command
    |arch -arch arm64|rtk err|parallel --joblog log|screen -dmS x|tmux new-session -d -s x|tmux send-keys -t x
    |rtk bypass|rtk run`;
  const commands = [
    ...prefixes.split("|").map((prefix) => `${prefix.trim()} ${stopCommand}`),
    ...[
      "su - root -c",
      "fish --command",
      "zsh -ic",
      "flock lock -c",
      "ssh host",
      "env -S",
      "parallel ::: true",
      "git rebase main -x",
      "rtk run -c",
      "rtk run --shell fish -c",
      "rtk test --shell sh",
    ].map((prefix) => `${prefix} 'ls; ${stopCommand}'`),
    `ssh host <<EOF\n${stopCommand}\nEOF`,
    `docker exec -i cli sh <<< '${stopCommand}'`,
    "$(which cratis) chronicle jobs stop 1",
    "echo chronicle jobs stop 1 | xargs cratis",
    "cratis chronicle jobs list | xargs -I{} cratis chronicle jobs stop {}",
    "dnx Cratis.Cli chronicle jobs stop 1",
  ];
  expect(await createGuardFixture().findMismatches("store", commands)).toEqual([]);
});

test("guards PowerShell", async () => {
  const commands = splitCommands(String.raw`
& "C:\Program Files\Cratis\cratis.exe" chronicle jobs stop 1
.\tools\cratis.exe chronicle jobs stop 1
$result = cratis chronicle jobs stop 1
1..3 | ForEach-Object { cratis chronicle jobs stop $_ }
foreach ($id in $ids) { if ($id) { cratis chronicle jobs stop $id } }
Write-Host "Stopped $(cratis chronicle jobs stop 1)"
Invoke-Expression 'cratis chronicle jobs stop 1'`);
  expect(
    await createGuardFixture().findMismatches("store", [...commands, "cratis `\r\n chronicle login"], "powershell"),
  ).toEqual([]);
});

test("never quotes a credential", async () => {
  const { checkCall } = createGuardFixture();
  const commands = [
    ...toChronicleCommands(
      "login hunter2",
      "hunter2",
      "users hunter2",
      "--server chronicle://a:hunter2@host jobs stop 1",
    ),
    "cratis $hunter2 login",
    "cratis chronicle jobs list ) hunter2",
  ];
  for (const command of commands) {
    const { outcome, reason } = await checkCall("bash", { command });
    expect(outcome).not.toBe("passes");
    expect(reason).not.toContain("hunter2");
  }
});

test("a local file adds mutating commands without consent, and read-only commands only with consent", async () => {
  const files = { [localFile]: { readOnly: [{ command: "Events  Count" }], mutating: [{ command: "events tail" }] } };
  expect(
    await createGuardFixture(files).findMismatches("store", toChronicleCommands("events count", "events tail")),
  ).toEqual([]);
  const { findMismatches } = createGuardFixture(files, { consent: [localFile] });
  expect(await findMismatches("passes", toChronicleCommands("events count", "events get"))).toEqual([]);
  expect(await findMismatches("store", toChronicleCommands("events tail"))).toEqual([]);
});

test("a local file can block check-release, which is allowed by default", async () => {
  const files = { [localFile]: { mutating: [{ command: "check-release" }] } };
  expect(await createGuardFixture().findMismatches("passes", toChronicleCommands("check-release"))).toEqual([]);
  expect(await createGuardFixture(files).findMismatches("store", toChronicleCommands("check-release"))).toEqual([]);
});

test("an invalid local file blocks only chronicle commands, and the error names it", async () => {
  const { checkCall, findMismatches } = createGuardFixture({ [localFile]: '{\n"readOnly": "all" }' });
  expect(await checkCall("bash", { command: "cratis chronicle jobs list" })).toEqual({
    outcome: "could not run",
    reason: expect.stringContaining("cratis-store-mutations.local.json:2"),
  });
  expect(await findMismatches("passes", ["cratis ai update", "ls"])).toEqual([]);
});

test("environment variables replace the catalog or disable the guard", async () => {
  const { findMismatches, root } = createGuardFixture({ "own.json": { ...catalog, readOnly: [{ command: "ping" }] } });
  vi.stubEnv("CRATIS_HOOKS_STORE_MUTATIONS", join(root, "own.json"));
  expect(await findMismatches("store", toChronicleCommands("ping", "jobs list"))).toEqual([
    "cratis chronicle ping -> passes ",
  ]);
  expect(await findMismatches("write", ["own.json"], "write")).toEqual([]);
  vi.stubEnv("CRATIS_HOOKS_STORE_MUTATIONS", join(root, "missing.json"));
  expect(await findMismatches("could not run", toChronicleCommands("ping"))).toEqual([]);
  vi.stubEnv("CRATIS_HOOKS_ALLOW_STORE_MUTATIONS", "1");
  expect(await findMismatches("passes", toChronicleCommands("login"))).toEqual([]);
});
