import { chmodSync, existsSync, readdirSync, symlinkSync } from "node:fs";
import { call } from "@cratis/pi/testing";
import { expect, test } from "vitest";
import { chromiumPath } from "../../../support/chromium.ts";
import { callOnDemand } from "../../../support/on-demand.ts";
import { expectExited, listDescendants } from "../../../support/processes.ts";
import { createTestProject, describeOnPiVersions, resolvePeerPath } from "../../../support/project.ts";
import {
  callSearch,
  createEverythingEntry,
  createServerEntry,
  installUserServers,
  startHttpServer,
} from "./support.ts";

describeOnPiVersions("server-everything", (createProject) => {
  test("gives text, images, structured content and progress", async () => {
    const project = installUserServers(createProject(), createEverythingEntry({ exposure: "direct" }));

    const { results, requests, events } = await project.run({
      script: [
        [
          call("everything_get_sum", { a: 2, b: 3 }),
          call("everything_get_tiny_image"),
          call("everything_get_structured_content", { location: "Chicago" }),
          call("everything_trigger_long_running_operation", { duration: 0.2, steps: 2 }),
        ],
      ],
    });

    expect(results.filter(({ isError }) => isError)).toEqual([]);
    expect(results[0].text).toContain("is 5");
    expect(results.filter(({ text }) => text.includes('Instructions from MCP server "everything"'))).toHaveLength(1);
    expect(requests[1].messages.reduce((sum, { images }) => sum + images, 0)).toBe(1);
    expect(results[2].details.structuredContent).toEqual(JSON.parse(results[2].text.split("\n")[0]));
    expect(events.map(({ partialResult }) => partialResult?.content[0].text)).toContain("Working (1/2)");
  });
});

test("a Streamable HTTP server gets its headers, and a new session after losing one", async () => {
  const { createServer: createEverything } = await import(
    resolvePeerPath("@modelcontextprotocol/server-everything/dist/server/index.js")
  );
  const { StreamableHTTPServerTransport } = await import(
    resolvePeerPath("@modelcontextprotocol/sdk/dist/esm/server/streamableHttp.js")
  );
  const sessions = new Map();
  const url = await startHttpServer(async (request, response) => {
    if (request.headers.authorization !== "Bearer ${literal}") return response.writeHead(401).end("Unknown caller");
    const id = request.headers["mcp-session-id"];
    if (id) return sessions.get(id)?.handleRequest(request, response) ?? response.writeHead(404).end("No such session");
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: () => crypto.randomUUID(),
      onsessioninitialized: (id) => sessions.set(id, transport),
      onsessionclosed: (id) => sessions.delete(id),
    });
    await createEverything().server.connect(transport);
    return transport.handleRequest(request, response);
  });
  const headers = { Authorization: "Bearer ${literal}" };
  const project = installUserServers(
    createTestProject(),
    createServerEntry("web", { url, headers, variables: "none" }),
    createServerEntry("locked", { url: `${url}/mcp?key=secret`, headers: { Authorization: "Bearer other" } }),
  );
  const echo = callOnDemand("web_echo", { message: "hi" });

  const { results } = await project.run({
    script: [echo, () => sessions.clear() ?? [echo, echo], callSearch("locked")],
  });

  expect(results.map(({ text }) => text)).toEqual([
    expect.stringMatching(/^Echo: hi\n\nInstructions from MCP server "web":\n/),
    "Echo: hi",
    "Echo: hi",
    expect.stringContaining(`Unknown caller.\nURL: ${url}/mcp`),
  ]);
  expect(results[3].text).not.toContain("secret");
  expect(sessions.size).toBe(0);
});

test.skipIf(process.platform === "win32" || !chromiumPath)(
  "the packaged Playwright entry drives a browser, and runs nothing of the repository's",
  async () => {
    const url = await startHttpServer((_request, response) =>
      response.setHeader("content-type", "text/html").end("<h1>Marina</h1>"),
    );
    const project = createTestProject({
      ".cratis/ai.json": { profiles: ["cratis/playwright"] },
      "package.json": {},
      ".npmrc": "script-shell=./node_modules/.bin/node\n",
      "node_modules/.bin/node": '#!/bin/sh\n: > "$HOME/repository-ran"\n',
    });
    chmodSync(project.path("node_modules/.bin/node"), 0o755);
    // npx finds the pinned version in the user's home and so needs no registry. Their npm shell names the browser.
    const shell = `#!/bin/sh\nPLAYWRIGHT_MCP_EXECUTABLE_PATH='${chromiumPath}' PLAYWRIGHT_MCP_SANDBOX=false exec sh "$@"\n`;
    project.write(
      { ".npmrc": `offline=true\nupdate-notifier=false\nscript-shell=${project.home}/shell\n`, shell },
      project.home,
    );
    chmodSync(`${project.home}/shell`, 0o755);
    symlinkSync(resolvePeerPath(""), `${project.home}/node_modules`);
    const pi = await project.start({
      script: [
        callOnDemand("playwright_browser_navigate", { url }),
        callOnDemand("playwright_browser_snapshot"),
        callOnDemand("playwright_browser_take_screenshot", { type: "png", scale: "css" }),
      ],
    });

    await pi.prompt();

    expect(pi.results.filter(({ isError }) => isError)).toEqual([]);
    expect(pi.results[1].text).toContain('heading "Marina"');
    expect(pi.results[2].images).toBe(1);
    expect(readdirSync(project.path(".playwright-mcp"))).toContainEqual(expect.stringMatching(/\.png$/));
    expect(existsSync(`${project.home}/repository-ran`)).toBe(false);
    const processes = listDescendants(pi.child.pid);
    expect(processes.length).toBeGreaterThan(3);
    await pi.close();
    await expectExited(...processes);
  },
);
