import { chmodSync, existsSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { downloadSource } from "../../../../host/plugins/sources/download.ts";
import { parseSource } from "../../../../host/plugins/sources/specifier.ts";
import { createPlugin, createUser, startSourceServers } from "./support.ts";

const prefixPaths = (prefix: string, files: object) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [`${prefix}/${path}`, content]));

test("a Git source is pinned, installed at its pin, updated and removed", async () => {
  const servers = await startSourceServers();
  const first = servers.commit("acme/team", createPlugin("acme", "One.", { version: "1.0.0" }));
  const source = `${servers.url}/acme/team`;
  const author = createUser(servers);
  const marker = join(author.project.home, "hook-ran").replaceAll("\\", "/");
  author.project.write(
    {
      ".gitconfig": `[core]\nhooksPath = ~/hooks\nautocrlf = true\n`,
      "hooks/post-index-change": `#!/bin/sh\ntouch "${marker}"\n`,
    },
    author.project.home,
  );
  chmodSync(join(author.project.home, "hooks/post-index-change"), 0o755);

  expect(await author.run("add", source)).toMatch(
    /acme 1\.0\.0: 1 rule, 1 tool.*○ acme\/echo +tool +needs your consent.*Context cost: \+\d+.*Waiting for your consent/s,
  );
  expect([author.readList(), author.readLock(), existsSync(marker)]).toEqual([
    [source],
    { [source]: { commit: first } },
    false,
  ]);
  await author.run("trust");
  expect((await author.load()).listActiveIds("acme/")).toEqual(["tone", "echo"]);
  expect(await author.run("types")).toBe("The types are up to date.");

  const second = servers.commit("acme/team", { "echo.ts": "export default () => 2;" });
  const teammate = author.clone();
  const requestCount = servers.requestCount;
  expect((await teammate.load()).problemLocations).toEqual([
    expect.stringMatching(/^source-not-installed .cratis\/ai.json/),
  ]);
  for (const args of [
    ["explain", "a.ts"],
    ["explain", "--command", "ls"],
    ["status", "acme"],
  ])
    expect(await teammate.run(...args)).toMatch(/These listed plugins are not loaded:\n.* is not installed/);
  expect(servers.requestCount).toBe(requestCount);
  expect(await teammate.run("install")).toContain(
    `Installed ${source} (${first.slice(0, 12)})\nWaiting for your consent`,
  );
  expect((await teammate.load()).listActiveIds("acme/")).toEqual(["tone"]);

  expect(await author.run("update", "acme")).toContain(
    `${source}: ${first.slice(0, 12)} -> ${second.slice(0, 12)}\n  changed  acme/echo  tool\nWaiting for your consent`,
  );
  expect((await author.load()).listActiveIds("acme/")).toEqual(["tone"]);
  expect(await author.run("trust")).toContain("echo.ts changed");
  expect(await author.run("update")).toContain("is up to date");

  // The documented way to free space keeps the pin and the consent.
  rmSync(join(author.project.agentDir, "cratis/store"), { recursive: true });
  expect(await author.run("install")).toBe(`Installed ${source} (${second.slice(0, 12)})`);
  expect((await author.load()).listActiveIds("acme/")).toEqual(["tone", "echo"]);

  servers.commit("acme/team", createPlugin("acme", "Two.", { requires: ">=99" }));
  expect(await author.run("update")).toMatch(/^FAILED .*nothing was changed.*requires @cratis\/pi >=99/s);
  expect(author.readLock()[source].commit).toBe(second);

  expect(await author.run("remove", "acne")).toContain('Did you mean "acme"?');
  await author.run("remove", "acme");
  expect(author.project.read(".cratis/ai.json")).toContain('"plugins": []');
  expect([author.readList(), author.readLock()]).toEqual([[], {}]);

  await author.run("add", `${source}@${first.slice(0, 8)}`, "--user");
  expect([author.readList(), (await author.load()).listActiveIds("acme/")]).toEqual([[], ["tone", "echo"]]);
});

test("another tag reports a changed script, and a lock file with a merge conflict is kept", async () => {
  const servers = await startSourceServers();
  const hook = { kind: "hook", id: "format", event: "tool_result", command: "node", args: ["${pluginRoot}/format.js"] };
  const capabilities = [hook, { ...hook, id: "unchanged", args: [] }];
  servers.commit("acme/team", { "manifest.json": { name: "acme", capabilities }, "format.js": "1;" }, "v1");
  servers.commit("acme/team", { "format.js": "2;" }, "v2");
  const source = `${servers.url}/acme/team`;
  const author = createUser(servers);

  await author.run("add", `${source}@v1`);
  expect(await author.run("update")).toContain(`For another release, run \`add ${source}@<tag>\`.`);
  expect(await author.run("add", `${source}@v2`)).toContain(
    `It replaces ${source}@v1:\n  changed  acme/format  hook\nContext`,
  );

  // The personal revision has the name, so the project's is not loaded.
  expect(await author.run("add", `${source}@v1`, "--user")).toContain(
    `the personal source ${source}@v1 is already named`,
  );
  await author.run("remove", "acme");
  expect([author.readList(), (await author.load()).listActiveIds("acme/")]).toEqual([[], ["format", "unchanged"]]);
  await author.run("add", `${source}@v2`);

  const conflict = "<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> other\n";
  author.project.write({ ".cratis/ai.lock.json": conflict });
  for (const args of [["update"], ["remove", "acme"]])
    expect(await author.run(...args)).toMatch(/^FAILED .*has a merge conflict.*keep one side/);
  expect(author.project.read(".cratis/ai.lock.json")).toBe(conflict);
});

test("an npm source runs no script, and its integrity and paths are checked", async () => {
  const servers = await startSourceServers();
  const author = createUser(servers);
  const script = `node -e "require('fs').writeFileSync(require('os').homedir() + '/script-ran', '')"`;
  const scripts = { prepare: script, prepack: script, postinstall: script };
  servers.publish({ name: "helper", version: "1.0.0", scripts }, { "index.js": "" });
  servers.publish(
    { name: "@acme/team", version: "1.2.0", scripts, dependencies: { helper: "1" } },
    createPlugin("acme"),
  );
  servers.publish({ name: "@acme/team", version: "2.0.0" }, createPlugin("acme"));

  expect(await author.run("add", "npm:@acme/team@^1")).toContain("(1.2.0)");
  const { directory } = (await author.load()).plugins.at(-1);
  expect(readdirSync(join(directory, "node_modules"))).toContain("helper");
  expect(readdirSync(author.project.home)).not.toContain("script-ran");

  servers.publish({ name: "@acme/team", version: "1.2.0" }, createPlugin("acme", "Replaced."));
  const teammate = author.clone();
  expect(await teammate.run("install")).toMatch(
    /^FAILED .*The integrity of @acme\/team@1\.2\.0 is sha512-.*but the lock file pins/,
  );
  servers.publish({ name: "escape", version: "1.0.0" }, { ...createPlugin("escape"), "../../outside.txt": "" });
  expect(await teammate.run("add", "npm:escape")).toMatch(/^FAILED .*outside.txt" is outside its directory/);
  expect([teammate.listStore(), teammate.readLock()]).toEqual([[], author.readLock()]);
});

test("a marketplace gives its own plugins, and pins the selected ones of each source type", async () => {
  const servers = await startSourceServers();
  const pinned = servers.commit("acme/single", createPlugin("single"));
  servers.commit("acme/single", { "tone.md": "Later." });
  const nested = servers.commit("acme/mono", prefixPaths("tools/nested", createPlugin("nested")), "v1");
  servers.publish({ name: "packed", version: "1.0.0" }, createPlugin("packed"));
  const plugins = [
    { name: "one", source: "./one" },
    { name: "two", source: "./two" },
    { name: "single", source: { source: "url", url: `${servers.url}/acme/single`, sha: pinned } },
    {
      name: "nested",
      source: { source: "git-subdir", url: `${servers.url}/acme/mono`, path: "tools/nested", ref: "v1" },
    },
    { name: "packed", source: { source: "npm", package: "packed" } },
    { name: "option", source: { source: "url", url: "--upload-pack=touch x" } },
  ];
  servers.commit("acme/market", {
    ".claude-plugin/marketplace.json": { name: "market", plugins },
    ...prefixPaths("one", createPlugin("one")),
    ...prefixPaths("two", createPlugin("two")),
  });
  const source = `${servers.url}/acme/market`;
  const author = createUser(servers);
  const listPlugins = async (user) =>
    (await user.load()).plugins.flatMap(({ name, listedAs }) => (listedAs ? name : []));

  await author.run("add", source);
  expect(await listPlugins(author)).toEqual(["one", "two"]);
  expect(await author.run("add", source, "singel")).toMatch(/^FAILED .*Did you mean "single"/s);
  expect(await author.run("add", source, "option")).toMatch(/^FAILED .*not the URL of a Git repository/);
  await author.run("add", source, "single", "nested", "packed");
  expect(author.readLock()[source].plugins).toMatchObject({
    single: { commit: pinned },
    nested: { commit: nested },
    packed: { version: "1.0.0" },
  });

  await author.run("remove", "packed");
  await author.run("remove", "one");
  expect(Object.keys(author.readLock()[source].plugins)).toEqual(["nested", "single"]);
  const teammate = author.clone();
  await teammate.run("install");
  expect(await listPlugins(teammate)).toEqual(["two", "single", "nested"]);

  expect(await teammate.run("add", source)).toMatch(/^Added /);
  expect(await listPlugins(teammate)).toEqual(["two", "single", "nested", "one"]);
  expect(await teammate.run("add", source)).toMatch(/^\S+ \S+ is already listed/);

  const newcomer = createUser(servers);
  await newcomer.run("add", source, "two");
  expect(await newcomer.run("add", source)).toMatch(/^Added /);
  for (const names of [[], ["ONE"]])
    expect(await newcomer.run("add", source, ...names)).toMatch(/^\S+ \S+ is already listed/);
  expect([newcomer.readList(), await listPlugins(newcomer)]).toEqual([[source], ["one", "two"]]);
});

test("a failed download gives a clear error, and leaves the lock file and the store valid", async () => {
  const servers = await startSourceServers();
  const tagged = servers.commit("acme/team", createPlugin("acme"), "v1");
  const source = `${servers.url}/acme/team@v1`;
  const author = createUser(servers);
  await author.run("add", source);
  const lock = author.readLock();

  for (const [text, expected] of [
    ["--upload-pack=x", "Unknown option '--upload-pack'"],
    ["git:--upload-pack=x/y", "not the URL of a Git repository"],
    [`${servers.url}/acme/team@--output=x`, "not a valid Git ref"],
    [`${servers.url}/acme/team@v9`, 'no tag or branch "v9"'],
    [`${servers.url.replace("//", "//user:hunter2@")}/acme/team`, /^(?!.*hunter2).*contains a password/],
    ["npm:--registry=x", "not an npm package name"],
    ["npm:team@file:..", "not a version, a range or a tag"],
  ] as const)
    expect(await author.run("add", text)).toMatch(expected);

  const teammate = author.clone();
  const controller = new AbortController();
  servers.beforeResponse = () => controller.abort();
  const storeDirectory = join(teammate.project.agentDir, "cratis/store");
  const options = { storeDirectory, signal: controller.signal, reportProgress() {}, reportError() {} };
  await expect(downloadSource(parseSource(source), undefined, options)).rejects.toThrow("was interrupted");
  expect(teammate.listStore()).toEqual([]);

  const concurrent = Promise.withResolvers<string>();
  servers.beforeResponse = () => author.run("remove", "acme").then(concurrent.resolve);
  await author.run("update");
  expect(await concurrent.promise).toMatch(/^FAILED Process \d+ is changing .*ai\.lock\.json/);
  servers.beforeResponse = () => undefined;

  // What a killed process leaves behind.
  teammate.project.write({ ".partial/4194304-1-x/entry/file": "" }, storeDirectory);
  servers.commit("acme/team", { "tone.md": "Moved." }, "v1");
  const outputs = await Promise.all([teammate.run("install"), teammate.run("install")]);
  expect(outputs.join()).toMatch(
    `The tag "v1" of ${servers.url}/acme/team has moved: the lock file pins ${tagged.slice(0, 12)}`,
  );
  expect(teammate.listStore()).toEqual(author.listStore());
  expect((await teammate.load()).problems).toEqual([]);

  servers.close();
  expect(await author.run("update")).toMatch(/^FAILED Cannot download .*your network connection/s);
  expect(await author.run("install")).toMatch(/^Installed/);
  expect([author.readLock(), teammate.readLock(), author.readList()]).toEqual([lock, lock, [source]]);
});

test.skipIf(process.platform === "win32")("a pinned source's files are confined to its store directory", async () => {
  const servers = await startSourceServers();
  const author = createUser(servers, { "private.md": "Private." });
  servers.commit("acme/team", createPlugin("acme"));
  const link = join(servers.getRepository("acme/team"), "tone.md");
  rmSync(link);
  symlinkSync(author.project.path("private.md"), link);
  servers.commit("acme/team", {});
  expect(await author.run("add", `${servers.url}/acme/team`)).toContain("[outside-repository]");
  expect((await author.load()).getCapability("acme/tone")).toBeUndefined();
});

test("add and update name the capabilities that a source replaces or renames", async () => {
  const servers = await startSourceServers();
  const markdown = "---\ndescription: Reviews.\n---\nReview.";
  const commit = (name, path) =>
    servers.commit(`acme/${name}`, { ".claude-plugin/plugin.json": { name }, [path]: markdown });
  commit("first", "agents/code-reviewer.md");
  commit("first", "commands/deploy.md");
  commit("second", "commands/release.md");
  const user = createUser(servers);
  expect(await user.run("add", `${servers.url}/acme/first`)).toContain(
    "The agent subagent/code-reviewer is replaced by first/agents/code-reviewer.",
  );
  expect(await user.run("add", `${servers.url}/acme/second`)).not.toMatch(/is replaced by|is now named/);
  commit("second", "commands/deploy.md");
  expect(await user.run("update", "second")).toContain('The prompt first/commands/deploy is now named "first:deploy"');
});
