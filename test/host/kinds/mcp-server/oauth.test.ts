import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Connection } from "../../../../host/kinds/mcp-server/connection.ts";
import { resolveEndpoint } from "../../../../host/kinds/mcp-server/endpoint.ts";
import { createHttpChannel } from "../../../../host/kinds/mcp-server/http-channel.ts";
import { CredentialStore } from "../../../../host/kinds/mcp-server/oauth/credential-store.ts";
import { logIn } from "../../../../host/kinds/mcp-server/oauth/login.ts";
import { callOnDemand } from "../../../support/on-demand.ts";
import { createTestProject, describeOnPiVersions, resolveRepositoryPath } from "../../../support/project.ts";
import { waitUntil } from "../../../support/wait.ts";
import storedCredentials from "./credentials-v1.json" with { type: "json" };
import { startOAuthServer } from "./oauth-server.ts";
import { callSearch, createServerEntry, installUserServers } from "./support.ts";

const { signal } = new AbortController();
const visitUrl = async (url) => void (await fetch(url));
const findLoginUrl = (text) => /http:\S+\/authorize\S+/.exec(text)?.[0];

describeOnPiVersions("a stateless server behind OAuth", (createProject) => {
  test("serves tools, resources, prompts and elicitation after a login and a step-up", async () => {
    const { url } = await startOAuthServer();
    const project = installUserServers(
      createProject({}, { env: { SHOP_URL: url } }),
      createServerEntry("shop", { url: "${SHOP_URL}" }),
    );
    const locate = callOnDemand("shop_locate", { region: "north" });
    const order = callOnDemand("shop_order");
    const listAndRead = [
      callOnDemand("shop_read_resource"),
      callOnDemand("shop_read_resource", { uri: "shop://stock" }),
    ];
    const pi = await project.start({
      script: [
        locate,
        "Log in.",
        callSearch("shop order"),
        [locate, ...listAndRead, order],
        "Log in.",
        order,
        "Ordered.",
      ],
    });
    // The user pastes the redirect URL, as on a remote machine.
    async function logInByPasting() {
      const from = pi.events.length;
      pi.onDialog = () => "not a URL";
      const output = pi.command("/cratis mcp login shop --no-browser");
      const { message } = await pi.waitFor((event) => findLoginUrl(event.message ?? ""), from);
      const redirect = await fetch(findLoginUrl(message), { redirect: "manual" });
      pi.onDialog = () => redirect.headers.get("location");
      expect(await output).toContain('Logged in. Connected to "shop", which has 4 tools.');
    }

    await pi.prompt();
    expect(await pi.command("/cratis mcp list")).toMatch(/shop +\$\{SHOP_URL\} +on-demand, failed, needs a login/);
    await logInByPasting();
    await pi.prompt();
    await logInByPasting();
    const answers = ["1. Answer", "0", "5", "2. large", "3. Edit", "1. count", "2", "1. Send"];
    pi.onDialog = () => answers.shift();
    await pi.prompt();

    expect(pi.results.map(({ text }) => text)).toEqual([
      expect.stringContaining("it requires a login. The user must run /cratis mcp login shop"),
      expect.stringMatching(/^shop_order: .*Instructions from MCP server "shop":\nOrder once\.$/s),
      "In north.",
      "shop://stock: stock",
      "shop://stock:\n3 left",
      expect.stringContaining("the login lacks a required scope (write)"),
      '{"action":"accept","content":{"count":2,"size":"large"}}',
    ]);
    expect(pi.notices.filter((text) => text.includes("The user must run"))).toEqual([]);
    expect(await pi.command("/cratis mcp")).toContain("running, logged in");
    expect(await pi.command("/cratis mcp prompt shop")).toBe("review(item)");
    await pi.command('/cratis mcp prompt shop review "item=blue lamp"');
    await waitUntil(() => pi.requests.at(-1).messages.at(-1).text === "Review the blue lamp.");
    expect(await pi.command("/cratis mcp logs shop")).toContain("URL: ${SHOP_URL}");
    await pi.command("/cratis mcp logout shop");
    expect(await pi.command("/cratis mcp reconnect shop")).toContain("it requires a login");
  });
});

test("after mcp add and trust, a login in the shell takes a visited or pasted redirect, and stores a private file", async () => {
  const { url } = await startOAuthServer();
  const project = createTestProject();
  await project.cli("mcp", "add", "shop", url);
  expect((await project.cli("mcp", "login", "shop")).stderr).toMatch(/needs your consent\. To allow it, run: .* trust/);
  await project.cli("trust");
  const args = [resolveRepositoryPath("dist/cratis-pi.js"), "mcp", "login", "shop", "--no-browser"];
  async function logInFromShell(completeLogin) {
    const child = spawn(process.execPath, args, { cwd: project.root, env: project.env, timeout: 60_000 });
    const exited = once(child, "exit");
    await completeLogin(findLoginUrl(String(await once(child.stderr, "data"))), child.stdin);
    expect(await exited).toEqual([0, null]);
  }

  await logInFromShell(visitUrl);
  await logInFromShell((loginUrl, stdin) => once(stdin.end(), "close").then(() => visitUrl(loginUrl)));
  await logInFromShell(async (loginUrl, stdin) => {
    const redirect = await fetch(loginUrl, { redirect: "manual" });
    stdin.write(`${redirect.headers.get("location")}\n`);
  });

  const directory = join(project.agentDir, "cratis", "mcp-auth");
  const modes = readdirSync(directory).map((name) => statSync(join(directory, name)).mode & 0o777);
  expect(modes).toEqual([process.platform === "win32" ? 0o666 : 0o600]);
});

test("concurrent clients refresh a token once, and only a revocation ends the login", async () => {
  const server = await startOAuthServer();
  const oauth = { clientId: "configured", clientSecret: "configured-secret" };
  const endpoint = resolveEndpoint({ localId: "shop", url: server.url, oauth }, createTestProject());
  const store = new CredentialStore(endpoint);
  async function connect() {
    const connection = new Connection(createHttpChannel(endpoint), { timeoutMs: 60_000 });
    await connection.open(signal, 60_000).finally(() => connection.close());
  }
  await logIn(endpoint, visitUrl, signal);
  expect(JSON.stringify(store.readCredentials())).not.toContain(oauth.clientSecret);

  server.accessTokens.clear();
  await Promise.all([connect(), connect(), connect()]);
  expect(server.refreshCount).toBe(1);

  await store.updateCredentials(({ grant }) => ({ grant: { ...grant, expiresAt: 1 } }));
  server.isTokenEndpointDown = true;
  await expect(connect()).rejects.toThrow("could not be refreshed");
  server.isTokenEndpointDown = false;
  await connect();
  expect(server.refreshCount).toBe(2);

  server.accessTokens.clear();
  server.refreshTokens.clear();
  await store.updateCredentials(({ grant }) => ({ grant: { ...grant, scope: "read profile" } }));
  await expect(connect()).rejects.toThrow("it requires a login");
  expect(store.readCredentials().grant).toBeUndefined();
  await logIn(endpoint, visitUrl, signal);
  expect(store.readCredentials().grant.scope).toBe("read profile");
});

test("a credential file of version 1 opens for its own URL only, and a later version is not overwritten", async () => {
  const project = createTestProject();
  const { version: _version, urlHash, ...expected } = storedCredentials;
  const path = `cratis/mcp-auth/${urlHash}.json`;
  const openStore = (url) => new CredentialStore({ url: new URL(url), agentDir: project.agentDir });
  const store = openStore("https://mcp.example.com/mcp");

  project.write({ [path]: storedCredentials }, project.agentDir);
  expect(store.readCredentials()).toEqual(expected);
  expect(openStore("https://mcp.example.com/other").readCredentials()).toEqual({});

  project.write({ [path]: { ...storedCredentials, version: 2 } }, project.agentDir);
  await expect(store.updateCredentials(() => ({ grant: undefined }))).rejects.toThrow("has format version 2");
  expect(readFileSync(join(project.agentDir, path), "utf8")).toContain("example-access-token");
});
