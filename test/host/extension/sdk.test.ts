import { chmodSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { call } from "@cratis/pi/testing";
import { expect, test } from "vitest";
import { createPluginFiles, describeOnPiVersions } from "../../support/project.ts";

const counter = [{ kind: "tool", id: "count", name: "count", description: "Counts.", module: "./count.ts" }];
const files = {
  ".cratis/ai.json": {},
  ...createPluginFiles(
    "acme",
    [...counter, { kind: "hook", id: "no", event: "tool_call", match: { paths: ["no/**"] }, message: "No." }],
    {
      "count.ts": "let calls = 0; export default () => String(++calls)",
    },
  ),
};
const turn = [
  call("count"),
  call("write", { path: "A.cs", content: "" }),
  call("write", { path: "no/a", content: "" }),
];

describeOnPiVersions("embedding and read-only directories", (createProject, piVersion) => {
  test("two SDK sessions in one process, on one event bus and with no session_start, share no state", async () => {
    const project = createProject({
      ...files,
      "two.mjs": `import * as pi from ${JSON.stringify(pathToFileURL(piVersion.sdk))};
        const eventBus = pi.createEventBus();
        for (const _ of [1, 2]) {
          const resourceLoader = new pi.DefaultResourceLoader({ cwd: process.cwd(), agentDir: pi.getAgentDir(), eventBus });
          await resourceLoader.reload();
          const { session } = await pi.createAgentSession({ resourceLoader, sessionManager: pi.SessionManager.inMemory() });
          await session.prompt("Go.");
        }`,
    });
    await project.cli("trust");
    const model = await project.serveModel([turn, "Done.", turn]);

    const { code, stderr } = await project.exec([process.execPath, "two.mjs"]);

    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    for (const { messages, system } of [model.requests[1], model.requests[3]]) {
      expect(system).toContain("Cratis");
      expect(messages.filter(({ role }) => role === "tool").map(({ text }) => text)).toEqual([
        "1",
        expect.stringContaining("[cratis-rules]"),
        "BLOCKED by acme/no: No.",
      ]);
    }
  });

  test("a read-only home directory disables only the caches", async () => {
    const project = createProject(files);
    await project.cli("trust");
    // A file at the directory's path also blocks root, which ignores permissions.
    project.write({ "cratis/cache": "" }, project.agentDir);
    chmodSync(join(project.agentDir, "cratis"), 0o500);

    const { results, stderr } = await project
      .run({ script: [turn] })
      .finally(() => chmodSync(join(project.agentDir, "cratis"), 0o700));

    expect(results.map(({ text }) => text)).toEqual([
      "1",
      expect.stringContaining("[cratis-rules]"),
      "BLOCKED by acme/no: No.",
    ]);
    expect(stderr).toBe("");
  });
});
