import { cpSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { call } from "@cratis/pi/testing";
import { expect, test } from "vitest";
import packageJson from "../../../package.json" with { type: "json" };
import { describeOnPiVersions, resolveRepositoryPath } from "../../support/project.ts";

describeOnPiVersions("after an update has deleted the running build", (createProject) => {
  test("guards, tools and commands say to restart Pi", async () => {
    const project = createProject(
      { ".cratis/ai.json": { capabilities: { clax: true } } },
      { settings: { packages: [] } },
    );
    const copy = join(project.home, "package");
    for (const path of ["package.json", ...packageJson.files.filter((name) => !/docs|\*/.test(name))])
      cpSync(resolveRepositoryPath(path), join(copy, path), { recursive: true });
    const pi = await project.start({
      args: ["-e", copy],
      script: [[call("bash", { command: "echo hi" }), call("cratis_tools", { search: "page" })]],
    });
    const chunks = readdirSync(join(copy, "dist")).filter((name) => name.startsWith("chunk-"));
    for (const name of chunks) rmSync(join(copy, "dist", name));

    await pi.prompt();
    const texts = [...pi.results.map(({ text }) => text), await pi.command("/cratis status")];
    expect(texts).toEqual(Array(3).fill(expect.stringContaining("Quit Pi and start it again.")));
    expect([...texts, ...pi.notices].join()).not.toMatch(/Cannot find module|\/reload/);
  });
});
