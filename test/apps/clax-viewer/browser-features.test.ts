import { readFile } from "node:fs/promises";
import { expect, onTestFinished, test } from "vitest";
import { startLoopbackServer } from "../../support/http-server.ts";
import { useBrowser, useServer } from "./support.ts";

const server = useServer();
const { openViewer } = useBrowser(server);

/** Serves `script` on loopback at every path. */
async function startCdn(script: string) {
  const requestedPaths: string[] = [];
  const { origin, close } = await startLoopbackServer((request, response) => {
    requestedPaths.push(request.url);
    response.writeHead(200, { "content-type": "text/javascript" }).end(script);
  });
  onTestFinished(close);
  return { origin, requestedPaths };
}

test("a blocked library is reported to the agent and the user, and only the user can allow it", async () => {
  const cdn = await startCdn("window.drawChart = () => document.body.append('Chart drawn')");
  const other = await startCdn("document.documentElement.append('Other loaded')");
  const agent = await server.registerAgent();
  const html = `<h1>Sales</h1><img src="gone.png"><script src="${cdn.origin}/chart.js"></script>
    <script>drawChart()</script><script src="${other.origin}/other.js"></script>`;
  const id = await agent.publish(html);
  const { tab, page, getButton } = await openViewer(`/a/${id}`);
  await tab.getByText(`Blocked requests to ${cdn.origin}, ${other.origin}, and 2 other problems`).waitFor();

  let notes = "";
  const pollNotes = async (query) => (await agent.requestApi("GET", `/feedback?${query}`)).text ?? "";
  await expect
    .poll(async () => {
      notes += await pollNotes("wait=1");
      return notes.match(/^ {2}\w/gm);
    })
    .toHaveLength(4);
  expect(notes).toContain(`Blocked request: "${cdn.origin}/chart.js"`);
  expect(notes).toContain('Failed to load: "gone.png"');
  expect(notes).toMatch(/Script error: ".*drawChart is not defined \(index.html:2\)"/);
  expect(cdn.requestedPaths).toEqual([]);

  await getButton("Review").click();
  await getButton("Send problems to agent").click();
  expect(await pollNotes("tier=inject&wait=30")).toContain("The person sent you these problems");
  await getButton("Allow").first().click();
  await page.getByText("Chart drawn").waitFor();
  await tab.getByText(`Blocked requests to ${other.origin}`).waitFor();

  const request = await agent.requestApi("PATCH", `/api/artifacts/${id}`, { content_security_policy: "unrestricted" });
  expect(request.inbox_url).toBe(`${server.getOrigin()}/a/${id}`);
  await tab.getByText("The agent asks you to let this page use any site").waitFor();
  expect(other.requestedPaths).toEqual([]);
  await getButton("Review").click();
  await getButton("Allow any site").click();
  await page.getByText("Other loaded").waitFor();

  await agent.requestApi("PATCH", `/api/artifacts/${id}`, { content_security_policy: "self" });
  await tab.getByText(`Blocked requests to ${cdn.origin}, ${other.origin}`).waitFor();
});

test("a forked page's old version works as in a browser, without a cookie", async () => {
  const sourceId = await server.publish("<p>Empty");
  const upload = new FormData();
  upload.set("file", new Blob(['<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>']), "logo.svg");
  const { url } = await server.requestApi("POST", `/api/artifacts/${sourceId}/assets`, upload);
  const html = `<h1>Home</h1><img src="${server.getOrigin(`${sourceId}.localhost`)}${url}"><script src="/app.js"></script>
    <a href="data.csv" download>File</a> <a id="blob" download="made.txt">Blob</a> <a href="none.html">Missing</a>
    <a href="/menu.html" rel="noreferrer">Menu</a> <a href="menu.html?q=tab#end" target="_blank">Tab</a>
    <form action="menu.html"><input name="q" value="é"><button>Search</button></form>
    <button onclick="navigator.clipboard.writeText('x').then(() => this.after('Copied'))">Copy</button>
    <button onclick="this.requestFullscreen().then(() => document.exitFullscreen()).then(() => this.after('Expanded'))">Expand</button>
    <script>blob.href = URL.createObjectURL(new Blob(["made"]))</script>`;
  const menu = `<meta charset="windows-1252"><h1>Caf\xe9 \x80</h1><a href="/">Home</a>
    <script>document.write("Query: " + location.search + location.hash)</script>`;
  const files = {
    "app.js": { content: "document.write('<p>First script</p>')" },
    "data.csv": { content: "a,b" },
    "menu.html": { content: Buffer.from(menu, "latin1").toString("base64"), encoding: "base64" },
  };
  await server.publish(html, { id: sourceId, if_version: 1, files });
  const { id } = (await server.requestApi("POST", `/api/artifacts/${sourceId}/fork`)).artifact;
  await server.publish("<p>Latest", {
    id,
    if_version: 1,
    files: { "app.js": null, "data.csv": null, "menu.html": null },
  });

  const { tab, page } = await openViewer(`/a/${id}/v/1`);
  const context = tab.context();
  const clickLink = (name) => page.getByRole("link", { name }).click();
  await page.getByText("First script").waitFor();
  // Firefox does not delete a partitioned cookie by name.
  const signInCookies = (await context.cookies()).filter(({ name }) => name !== "clax_site");
  await context.clearCookies();
  await context.addCookies(signInCookies);
  expect((await context.cookies()).map(({ name }) => name)).not.toContain("clax_site");

  await clickLink("Menu");
  await page.getByText("Café €").waitFor();
  await clickLink("Home");
  await page.getByText("First script").waitFor();
  await expect.poll(() => page.locator("img").evaluate((image) => image.naturalWidth)).toBe(7);
  // Firefox grants fullscreen only to a focused tab.
  await tab.bringToFront();
  for (const [name, outcome] of Object.entries({ Copy: "Copied", Expand: "Expanded" })) {
    await page.getByRole("button", { name }).click();
    await page.getByText(outcome).waitFor();
  }
  // The viewer leaves fullscreen after the page, which moves the frame.
  await expect.poll(() => tab.evaluate(() => document.fullscreenElement === null)).toBe(true);
  for (const [name, content] of Object.entries({ File: "a,b", Blob: "made" })) {
    const [download] = await Promise.all([tab.waitForEvent("download"), clickLink(name)]);
    expect(await readFile(await download.path(), "utf8")).toBe(content);
  }
  await clickLink("Missing");
  await page.getByText('There is no file "none.html" in version 1.').waitFor();
  await page.getByRole("button", { name: "Go back" }).click();
  await page.getByRole("button", { name: "Search" }).click();
  await page.getByText("Query: ?q=%C3%A9").waitFor();
  await clickLink("Home");

  const [newTab] = await Promise.all([context.waitForEvent("page"), clickLink("Tab")]);
  await newTab.frameLocator("iframe").getByText("Query: ?q=tab#end").waitFor();
  expect(newTab.url()).toContain(`${server.getOrigin()}/a/${id}/v/1/menu.html`);
});

test("window.clax orders writes, and delivers a snapshot while the page is loading", async () => {
  // The pending script blocks DOMContentLoaded until the test ends.
  const html = `<h1>Loading</h1><script>
    clax.db.doc("a/b").onSnapshot((doc) => (window.seen = doc.data()?.n ?? "none"));
    addEventListener("DOMContentLoaded", () => (window.isLoaded = true));
  </script><script src="/pending.js"></script>`;
  const id = await server.publish(html, { contract: "clax@1.0", capabilities: { db: { version: "1.0" }, net: {} } });
  const { tab, page } = await openViewer("/");
  await tab.route("**/pending.js", () => undefined);
  // Delaying the first write lets later ones overtake it, unless they wait.
  await tab.route("**/docs/a/b", async (route) => {
    if (route.request().method() === "PUT")
      await new Promise((resolve) => setTimeout(resolve, ++writeCount === 1 ? 300 : 0));
    await route.continue();
  });
  let writeCount = 0;
  await tab.goto(`${server.getOrigin()}/a/${id}`, { waitUntil: "commit" });
  const evaluateInPage = (script) => page.locator("h1").evaluate(script);
  await expect.poll(() => evaluateInPage(() => window.seen)).toBe("none");

  const results = await evaluateInPage(async () => {
    const doc = clax.db.doc("a/b");
    const writes = Array.from({ length: 10 }, (_, index) => doc.set({ n: index + 1 }));
    const readBeforeAwait = doc.get();
    await Promise.all(writes);
    const { name, code, retryable } = await clax.net.fetch("/").catch((error) => error);
    return {
      values: [(await readBeforeAwait).data().n, (await doc.get()).data().n],
      available: [await clax.db.available, await clax.user.available, await clax.net.available],
      versions: [clax.db.version, clax.net.version],
      error: { name, code, retryable },
      hasLegacyApi: "claude" in window,
    };
  });
  expect(results).toEqual({
    values: [10, 10],
    available: [true, true, false],
    versions: ["1.0", null],
    error: { name: "HostError", code: "not_granted", retryable: false },
    hasLegacyApi: false,
  });
  await expect.poll(() => evaluateInPage(() => [window.seen, window.isLoaded])).toEqual([10, undefined]);
});
