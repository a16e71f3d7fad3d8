import { call } from "@cratis/pi/testing";
import { expect, test, vi } from "vitest";
import { expectCleanInterruptions, promptUntilBusy } from "../../../support/interruptions.ts";
import { nonTerminatingScript } from "../../../support/non-terminating-script.ts";
import { expectExited } from "../../../support/processes.ts";
import { createTestProject, describeOnPiVersions } from "../../../support/project.ts";
import { createGatesFile, createNodeGate, initRepository } from "./support.ts";

const callGate = (args: object = {}) => call("cratis_quality_gate", args);
const nonTerminatingGates = createGatesFile({ gates: [createNodeGate("non-terminating", nonTerminatingScript)] });

describeOnPiVersions("the quality gate", (createProject) => {
  test("runs the project's own test script, and reports a failure and a pass", async () => {
    const files = {
      "package.json": { scripts: { test: "node check.cjs" } },
      "check.cjs": 'require("assert").match(require("fs").readFileSync("price.ts", "utf8"), /42/);',
    };
    const writePrice = (value: number) =>
      call("write", { path: "price.ts", content: `export const price = ${value};` });
    const testProject = initRepository(createProject(files));
    const pi = await testProject.run({
      script: [callGate(), writePrice(41), callGate(), writePrice(42), callGate()],
      env: { TMPDIR: testProject.home },
    });
    const [clean, , failed, , passed] = pi.results;
    expect(clean).toMatchObject({ isError: false, details: { status: "no-applicable-gates" } });
    expect(failed.isError).toBe(true);
    expect(failed.text).toMatch(/^Not verified.*FAILED frontend-specs: npm run test.*exit code 1.*AssertionError/s);
    expect(passed).toMatchObject({ isError: false, details: { status: "passed" } });
    expect(passed.text).toMatch(/^Verified.*not run frontend-lint: package.json has no script "lint:ci"/s);
    const progress = pi.events.flatMap(({ partialResult }) => partialResult?.content[0].text ?? []);
    expect(progress).toContain("1 of 1, frontend-specs: npm run test (in .)");
    const declared = pi.requests[0].tools.find(({ name }) => name === "cratis_quality_gate");
    expect(JSON.stringify(declared).length).toBeLessThan(450);
  });

  test("with runBeforeSettle, continues a run until the gate passes", async () => {
    const testProject = initRepository(
      createProject({
        ".cratis/ai.json": { capabilities: { "cratis-hooks/quality-gate": { runBeforeSettle: true } } },
        ...createGatesFile({ gates: [createNodeGate("check", 'assert(fs.existsSync("fixed.txt"))')] }),
      }),
    );
    expect((await testProject.cli("trust")).stdout).toContain("before each run ends");
    const writeFile = (path: string) => call("write", { path, content: "" });
    const pi = await testProject.start({
      script: [writeFile("a.txt"), "Done.", writeFile("fixed.txt"), "Fixed."],
      env: { TMPDIR: testProject.home },
    });
    await pi.prompt();
    await vi.waitUntil(() => pi.requests.length === 4, 20_000);
    expect(JSON.stringify(pi.requests[2])).toContain("FAILED check");
  });

  test("leaves no process, however it is interrupted", async () => {
    const testProject = initRepository(createProject(nonTerminatingGates), { "a.txt": "" });
    await expectCleanInterruptions(testProject, () => callGate());
  });
});

test("a run times out, and leaves no process even when Pi is killed", async () => {
  const testProject = initRepository(createTestProject(nonTerminatingGates), { "a.txt": "" });
  const pi = await testProject.start({
    script: [callGate({ timeoutSeconds: 1 }), "Done.", callGate()],
    env: { TMPDIR: testProject.home },
  });
  await pi.prompt();
  expect(pi.results).toMatchObject([{ isError: true, text: expect.stringContaining("timed out after 1 s") }]);
  const pids = await promptUntilBusy(testProject, pi);
  pi.child.kill("SIGKILL");
  await expectExited(...pids);
});
