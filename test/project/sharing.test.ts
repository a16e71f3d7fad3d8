import { readFileSync } from "node:fs";
import { join } from "node:path";
import { call } from "@cratis/pi/testing";
import { expect, test } from "vitest";
import { splitCommandArguments } from "../../host/pi/command-arguments.ts";
import { createPlugin, createUser, startSourceServers } from "../host/plugins/sources/support.ts";
import { piVersions } from "../support/pi-versions.ts";
import { createTestProject, resolveRepositoryPath } from "../support/project.ts";
import { hasTmux, startedMarker, startInTerminal } from "../support/terminal.ts";

const guide = readFileSync(resolveRepositoryPath("docs/sharing.md"), "utf8");
const gitConfig = { ".gitconfig": "[user]\nname = test\nemail = test@example.com\n" };

test("the guide takes a plugin from `new` through a tag to other repositories and an update", async () => {
  const servers = await startSourceServers();
  servers.getRepository("acme/pi-team");
  servers.publish({ name: "@acme/pi-team", version: "1.0.0" }, createPlugin("acme"));
  const [author, shop, billing] = [createUser(servers), createUser(servers), createUser(servers)];
  author.project.write(gitConfig, author.project.home);
  const users = new Map([
    ["author", author],
    ["shop", shop],
    ["billing", billing],
  ]);
  let cwd = ".";
  for (const [, name = "author", file, text] of guide.matchAll(/^```\w+(?: in=(\w+))?(?: file=(\S+))?\n(.*?)^```/gms)) {
    const { project } = users.getOrInsertComputed(name, shop.clone);
    if (file) project.write({ [join(cwd, file)]: text });
    for (const line of file ? [] : text.trim().split("\n")) {
      const [program, ...args] = splitCommandArguments(line.replace("https://git.example.com", servers.url));
      if (program === "cd") cwd = args[0];
      else {
        const { code, stdout, stderr } = await (program === "git"
          ? project.exec([program, ...args], { cwd })
          : project.cli(...args));
        expect(code, `${line}\n${stdout}${stderr}`).toBe(0);
      }
    }
  }

  expect(Object.keys(shop.readLock())).toEqual([`${servers.url}/acme/pi-team@v1.1.0`]);
  expect((await users.get("teammate").load()).listActiveIds("acme/")).toEqual(["greet", "no-vendor", "tone"]);
  expect((await billing.load()).listActiveIds("acme/")).toEqual(["tone"]);
  shop.project.write({
    ".cratis/ai.json": { plugins: shop.readList(), capabilities: { "acme/greet": { greeting: "${GREETING}" } } },
  });
  expect(await shop.run("trust")).toMatch(/:\n {2}acme: "greeting".*reads from your environment: GREETING$/);
  const pi = await shop.project.run({ script: [call("acme_greet", { who: "world" })], env: { GREETING: "Hei" } });
  expect(pi.results[0].text).toMatch(/^Hei.*world/);
  expect(pi.requests[0].system).toContain("Write commit subjects in the imperative.");
});

test.skipIf(!hasTmux)("a teammate's first start offers the install and then asks for consent", async () => {
  const servers = await startSourceServers();
  const commit = servers.commit("acme/team", createPlugin("acme"));
  servers.commit("acme/other", createPlugin("other"));
  const source = `${servers.url}/acme/team`;
  const files = {
    ".cratis/ai.json": { plugins: [source] },
    ".cratis/ai.lock.json": { version: 1, sources: { [source]: { commit } } },
  };
  const terminals = await Promise.all(
    piVersions.map((piVersion) =>
      startInTerminal(createTestProject(files, { piVersion }), piVersion.options.pi, [call("acme_echo", {})]),
    ),
  );
  for (const { waitForScreen } of terminals) await waitForScreen("Download the plugins of", "is not installed");
  expect(servers.requestCount).toBe(0);
  for (const { sendKeys, waitForScreen } of terminals) {
    sendKeys("Enter");
    await waitForScreen("Allow this in", "tool acme/echo");
    sendKeys("Enter");
    await waitForScreen("cratis: ", startedMarker);
    sendKeys("Go.", "Enter");
    await waitForScreen("Done.", /^ *echo *$/m);
    sendKeys(`/cratis add ${servers.url}/acme/other`, "Enter");
    await waitForScreen("other: 1 rule, 1 tool", "[needs-consent]");
  }
});
