// One test for each item of the conformance checklist in appendix A of Agent Plugins 1.0.0, in its order.
import { existsSync, symlinkSync } from "node:fs";
import { resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { createLaunchOptions } from "../../../../host/kinds/mcp-server/launch.ts";
import { createSkill, loadFiles } from "./support.ts";

const getSchemaId = (name: string, version = "1.0.0") =>
  `https://agent-plugins.org/schemas/${version}/${name}.schema.json`;
const manifest = { $schema: getSchemaId("plugin"), name: "acme" };
const local = { type: "stdio", command: "node" };
const remote = { type: "streamable-http", url: "https://mcp.example.com/" };

const load = (files = {}, options?) =>
  loadFiles({ "plugin.json": manifest, "skills/a/SKILL.md": createSkill("a"), ...files }, options);
const loadManifest = (keys: object) => load({ "plugin.json": { ...manifest, ...keys } });
const loadServers = (mcpServers: object, options?) =>
  load({ "mcp.json": { $schema: getSchemaId("mcp"), mcpServers } }, options);
const listValidServers = (servers: object) => loadServers(servers).ids.slice(1);

function launch(keys: object) {
  const { getCapability, directory, project } = loadServers({ s: { ...local, ...keys } });
  const locations = { projectRoot: project.root, agentDir: project.agentDir };
  return { ...createLaunchOptions(getCapability("s"), locations), directory, project };
}

const linkOutside = (path: string) => (project) => {
  project.write({ "outside/SKILL.md": createSkill("outside") });
  symlinkSync(project.path("outside"), project.path(`acme/${path}`), "junction");
};

describe("plugin loader", () => {
  test("parses and validates plugin.json", () => {
    expect(loadManifest({ version: "not semver", homepage: "not a URL" })).toMatchObject({
      ids: ["skills/a"],
      problems: [],
    });
    expect(loadManifest({ author: { handle: "a" } })).toMatchObject({
      ids: [],
      problemFiles: ["unknown-key plugin.json"],
    });
    expect(load({ "plugin.json": "{" })).toMatchObject({ ids: [], problemFiles: ["invalid-json plugin.json"] });
  });

  test("requires $schema and name", () => {
    for (const keys of [{ $schema: undefined }, { $schema: getSchemaId("plugin", "9.0.0") }, { name: undefined }]) {
      expect(loadManifest(keys)).toMatchObject({
        ids: [],
        problems: [{ cause: expect.stringContaining(Object.keys(keys)[0]) }],
      });
    }
  });

  test("validates the name", () => {
    const names = ["a", "a.b-3", "Acme", "-a", "a.", "a--b", "a..b", "", "a".repeat(65)];
    expect(names.filter((name) => loadManifest({ name }).ids.length > 0)).toEqual(["a", "a.b-3"]);
  });

  test("reports and ignores unknown fields", () => {
    expect(loadManifest({ mcpServers: { s: local }, extensions: 1 })).toMatchObject({
      ids: ["skills/a"],
      problemFiles: Array(2).fill("unsupported-component plugin.json"),
    });
  });

  test("ignores unimplemented namespaces in extensions", () => {
    expect(loadManifest({ extensions: { "com.example": { name: 1 } } })).toMatchObject({
      ids: ["skills/a"],
      problems: [],
    });
  });

  test("rejects paths that resolve outside the plugin root", () => {
    expect(load({}, { prepare: linkOutside("skills/b") })).toMatchObject({
      ids: ["skills/a"],
      problemFiles: ["outside-plugin skills/b/SKILL.md"],
    });
    expect(listValidServers({ s: { ...local, command: "./../server" } })).toEqual([]);
  });

  test("implements no extension namespace, so loads nothing from their directories", () => {
    expect(load({ "com.example/skills/b/SKILL.md": createSkill("b") })).toMatchObject({
      ids: ["skills/a"],
      problems: [],
    });
  });
});

describe("component discovery", () => {
  test("scans only the fixed locations", () => {
    const files = { "skills/x/deep/SKILL.md": createSkill("deep"), ".mcp.json": { s: local } };
    expect(load(files).ids).toEqual(["skills/a"]);
  });

  test("ignores missing locations", () => {
    expect(loadFiles({ "plugin.json": manifest })).toMatchObject({ ids: [], problems: [] });
  });
});

describe("MCP configuration", () => {
  test("validates $schema, the closed file and each variant", () => {
    for (const keys of [{ $schema: getSchemaId("mcp", "1.1.0") }, { extra: 1 }]) {
      const { ids, problems } = load({
        "mcp.json": { $schema: getSchemaId("mcp"), mcpServers: { s: local }, ...keys },
      });
      expect([ids, problems.length]).toEqual([["skills/a"], 1]);
    }
    expect(
      listValidServers({ a: { command: "x" }, b: { ...local, url: remote.url }, c: { ...remote, args: [] }, d: local }),
    ).toEqual(["d"]);
  });

  test("supports stdio and Streamable HTTP", () => {
    expect(listValidServers({ local, remote })).toEqual(["local", "remote"]);
  });

  test("uses the declared transport", () => {
    const { getCapability } = loadServers({ a: { ...remote, url: `${remote.url}sse` }, b: { ...remote, type: "sse" } });
    expect(["a", "b"].map((id) => getCapability(id).transport)).toEqual(["http", "sse"]);
  });

  test("enforces the URL and header requirements", () => {
    const urls = [
      "http://localhost/",
      "http://127.0.0.2/",
      "http://[::1]/",
      "http://127.example.com/",
      "https://u@example.com/",
      "https://example.com/#a",
      "/mcp",
    ];
    expect(listValidServers({ ...urls.map((url) => ({ ...remote, url })) })).toEqual(["0", "1", "2"]);
    const headers = [{ A: "${HOME}" }, { A: "1", a: "2" }, { "a b": "1" }, { a: "1\n2" }];
    const { ids, getCapability } = loadServers({ ...headers.map((headers) => ({ ...remote, headers })) });
    expect([ids, getCapability("0").headers]).toEqual([["skills/a", "0"], { A: "$${HOME}" }]);
  });
});

describe("environment and expansion", () => {
  test("provides PLUGIN_ROOT and a PLUGIN_DATA directory", () => {
    const { env, directory, project } = launch({});
    expect([env.PLUGIN_ROOT, env.PLUGIN_DATA.startsWith(project.agentDir), existsSync(env.PLUGIN_DATA)]).toEqual([
      directory,
      true,
      true,
    ]);
  });

  test("resolves command as one bare or plugin-relative token", () => {
    const { command, directory } = launch({ command: "./bin/${PLUGIN_ROOT} x" });
    expect(command).toBe(`${directory}/bin/\${PLUGIN_ROOT} x`);
    expect(
      listValidServers({ ...["node a.js", "bin/x", "/bin/x", "../x"].map((command) => ({ ...local, command })) }),
    ).toEqual([]);
  });

  test("uses the plugin root as the default working directory", () => {
    const { cwd, directory } = launch({});
    expect(resolve(cwd)).toBe(directory);
  });

  test("validates the forms and the containment of cwd", () => {
    const cwds = [
      "./a",
      "${PLUGIN_ROOT}",
      "${PLUGIN_DATA}/a",
      "a",
      "/a",
      "./..",
      "${PLUGIN_ROOT}x",
      "${PLUGIN_DATA}/a/../..",
      "./link",
    ];
    const { ids } = loadServers({ ...cwds.map((cwd) => ({ ...local, cwd })) }, { prepare: linkOutside("link") });
    expect(ids.slice(1)).toEqual(["0", "1", "2"]);
  });

  test("overlays env on the base environment", () => {
    expect(launch({ env: { HOME: "own" } }).env).toMatchObject({ HOME: "own", PATH: expect.any(String) });
  });

  test("lets no env entry replace PLUGIN_ROOT or PLUGIN_DATA", () => {
    expect(
      listValidServers({ a: { ...local, env: { PLUGIN_ROOT: "x" } }, b: { ...local, env: { PLUGIN_DATA: "x" } } }),
    ).toEqual([]);
    expect(Object.keys(loadServers({ s: { ...local, env: { A: "1" } } }).getCapability("s").env)).toEqual([
      "A",
      "PLUGIN_ROOT",
      "PLUGIN_DATA",
    ]);
  });

  test("needs no configured PATH for a bare command", () => {
    expect(launch({})).toMatchObject({ command: "node", env: { PATH: expect.stringMatching(/./) } });
  });

  test("expands only PLUGIN_ROOT and PLUGIN_DATA in args, env and cwd", () => {
    const literal = "${HOME} $$ ${pluginRoot} $";
    const { args, env, cwd, directory } = launch({
      args: ["$${PLUGIN_ROOT}", literal],
      env: { A: "${PLUGIN_DATA}", B: literal },
      cwd: "${PLUGIN_DATA}",
    });
    expect([args, env.A, env.B, resolve(cwd)]).toEqual([
      [`$${directory}`, literal],
      env.PLUGIN_DATA,
      literal,
      env.PLUGIN_DATA,
    ]);
  });
});

describe("resilience", () => {
  test("ignores unsupported component types, with a warning", () => {
    expect(load({ "commands/a.md": "Text." })).toMatchObject({
      ids: ["skills/a"],
      problemFiles: ["unsupported-component commands"],
    });
  });

  test("skips a server with an unsupported transport", () => {
    expect(loadServers({ a: { ...remote, type: "ws" }, b: local })).toMatchObject({
      ids: ["skills/a", "b"],
      problemFiles: ["invalid-value mcp.json"],
    });
  });

  test("continues when an independent component fails", () => {
    const { ids, problems } = load({ "skills/0/SKILL.md": "No front matter.", "mcp.json/a": "" });
    expect([ids, problems.length]).toEqual([["skills/a"], 2]);
  });

  test("supports both component types", () => {
    expect(loadServers({ s: local }).capabilities.map(({ kind }) => kind)).toEqual(["skill", "mcp-server"]);
  });
});
