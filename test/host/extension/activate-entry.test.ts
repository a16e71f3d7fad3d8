import { expect, test } from "vitest";
import { activateEntry } from "../../../host/extension/activate-entry.ts";
import { Toolbox } from "../../../host/runtime/toolbox/toolbox.ts";
import { createTestRuntime } from "../runtime/support.ts";

/** Activates `entry` against a fake Pi that throws on registering `rejectedName`. Returns the names that it accepted. */
async function activateWithFailure(entry, runtime, rejectedName) {
  const registeredNames = [];
  const register = (name) => {
    if (name === rejectedName) throw new Error("registration rejected");
    registeredNames.push(name);
  };
  const pi = {
    on: register,
    getCommands: () => [],
    registerCommand: register,
    registerTool: ({ name }) => register(name),
  };
  await activateEntry(entry, {
    pi,
    ctx: { mode: "print" },
    runtime,
    toolbox: new Toolbox(runtime, { toolOwners: new Map() }),
  });
  return registeredNames;
}

const names = ["turn_start", "turn_end", "agent_end"];

test.each([
  ["tool", "cratis", (name) => ({ name, description: "A tool." })],
  ["command", "cratis", (name) => ({ name, description: "A command." })],
  ["hook", "cratis-hooks", (event) => ({ event })],
])(
  "a %s that fails to activate is reported under its own ID, and the others activate",
  async (kind, entry, getKeys) => {
    const { runtime } = await createTestRuntime(
      names.map((name, index) => ({ kind, id: `c${index}`, module: "./index.ts", ...getKeys(name) })),
      { "index.ts": "" },
    );

    const registeredNames = await activateWithFailure(entry, runtime, names[1]);

    expect(registeredNames).toEqual(expect.arrayContaining([names[0], names[2]]));
    expect(runtime.reporter.problems.map(({ cause }) => cause)).toEqual(["acme/c1 failed: registration rejected."]);
  },
);

test("a failure of a whole kind names the entry and the kind, and later registrations continue", async () => {
  const { runtime } = await createTestRuntime([]);

  const registeredNames = await activateWithFailure("cratis", runtime, "before_agent_start");

  expect(registeredNames).toContain("cratis");
  expect(runtime.reporter.problems.map(({ cause }) => cause)).toEqual([
    expect.stringMatching(/^Entry "cratis" failed to activate \d+ rules?: registration rejected\.$/),
    expect.stringMatching(/^Entry "cratis" failed to activate \d+ skills?: registration rejected\.$/),
  ]);
});
