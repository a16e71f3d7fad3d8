import { expect, test } from "vitest";
import { launchPlan, useBrowser, useServer } from "./support.ts";

const server = useServer();
const { openViewer, openTab } = useBrowser(server);

test("a sign-in link works once, and the cookie alone does not authenticate", async () => {
  const id = await server.publish(launchPlan);
  const link = server.getOrigin() + (await server.createLoginPath(`/a/${id}`));
  const tab = await openTab();
  expect((await tab.goto(`${server.getOrigin()}/a/${id}`)).status()).toBe(401);
  await tab.getByText(`/clax open ${id}`).waitFor();

  await tab.goto(link, { waitUntil: "commit" });
  await tab.frameLocator("iframe").getByText("Write the guide").waitFor();
  expect(await tab.evaluate(() => document.cookie)).toBe("");
  expect((await (await openTab()).goto(link)).status()).toBe(410);

  // A pending request without the proof also navigates, which would make `tab.reload` throw.
  await tab.evaluate(() => {
    localStorage.clear();
    location.reload();
  });
  await tab.getByText(`/clax open ${id}`).waitFor();
});

test("a page cannot read the viewer, the API or another page", async () => {
  const secret = await server.publish("<h1>Secret</h1>", { files: { "data.js": { content: "window.leaked = true" } } });
  const id = await server.publish(launchPlan, { files: { "worker.js": { content: "//" } } });
  const { tab, page } = await openViewer(`/a/${secret}`);
  // Loading the other page gives the browser its cookie.
  await page.getByText("Secret").waitFor();
  await tab.goto(`${server.getOrigin()}/a/${id}`);

  const origins = { viewer: server.getOrigin(), other: server.getOrigin(`${secret}.localhost`) };
  const outcomes = await page.locator("h1").evaluate(async (_, { viewer, other }) => {
    const getOutcome = (action) =>
      Promise.try(action).then(
        (value) => value?.status ?? "allowed",
        () => "blocked",
      );
    const loadScript = (src) =>
      new Promise((onload, onerror) =>
        document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror })),
      );
    return {
      ownScript: await getOutcome(() => loadScript("worker.js")),
      otherScript: await getOutcome(() => loadScript(`${other}/data.js`)),
      otherPage: await getOutcome(() => fetch(other, { mode: "no-cors", credentials: "include" })),
      api: await getOutcome(() => fetch(`${viewer}/api/artifacts`, { mode: "no-cors", credentials: "include" })),
      apiOnOwnHost: await getOutcome(() => fetch("/api/artifacts")),
      viewerStorage: await getOutcome(() => parent.localStorage),
      viewerTab: await getOutcome(() => (top.location = `${viewer}/inbox`)),
      serviceWorker: await getOutcome(() => navigator.serviceWorker.register("worker.js")),
      cookies: document.cookie,
    };
  }, origins);

  expect(outcomes).toEqual({
    ownScript: "allowed",
    otherScript: "blocked",
    otherPage: "blocked",
    api: "blocked",
    apiOnOwnHost: 404,
    viewerStorage: "blocked",
    viewerTab: "blocked",
    serviceWorker: "blocked",
    cookies: "",
  });
});

test("a page's messages cannot create a comment or access another artifact's documents", async () => {
  const other = await server.publish(launchPlan, { capabilities: { db: {} } });
  const id = await server.publish(launchPlan, { capabilities: { db: {} } });
  const { tab, page, getButton } = await openViewer(`/a/${id}`);
  const heading = page.locator("h1");
  const postToViewer = (message) => heading.evaluate((_, message) => parent.postMessage(message, "*"), message);
  const sendRequest = (request) =>
    heading.evaluate((_, json) => {
      const { port1, port2 } = new MessageChannel();
      parent.postMessage({ type: "request", json }, "*", [port2]);
      return new Promise((resolve) => (port1.onmessage = ({ data }) => resolve(data.failure?.code ?? "done")));
    }, JSON.stringify(request));
  const anchor = { kind: "element", selector: "h1", quote: "Forged" };

  for (const message of [null, "picked", { type: "picked", anchor }, { type: "comment", body: "@agent hello" }])
    await postToViewer(message);
  expect(await sendRequest({ operation: "set", path: "tasks/a", data: {} })).toBe("done");
  for (const path of [
    `../../${other}/docs/tasks/a`,
    "../threads",
    "%2e%2e/threads",
    "tasks/a?as_level=owner",
    "..\\x/y",
  ]) {
    expect(await sendRequest({ operation: "set", path, data: {} }), path).toBe("invalid_argument");
  }
  expect(await sendRequest({ operation: "send", path: "tasks/a" })).toBe("invalid_argument");
  expect(await tab.getByLabel("New comment").count()).toBe(0);

  // In picking mode, only the first forged pick is accepted, and it only fills the composer, which the user sees.
  await getButton("Comment").click();
  await postToViewer({ type: "picked", anchor: { ...anchor, quote: "Shown", label: "Unseen by the user" } });
  await tab.getByLabel("New comment").getByText("Shown").waitFor();
  await postToViewer({ type: "picked", anchor });
  await postToViewer({ type: "clip", png: null });
  await sendRequest({ operation: "identify" });
  expect(await tab.getByLabel("New comment").getByRole("blockquote").textContent()).toBe("Shown");

  expect(await server.listThreads(id)).toEqual([]);
  await tab.getByLabel("Your comment").fill("Mine");
  await getButton("Save").click();
  await tab.getByRole("article", { name: "Thread 1" }).waitFor();
  expect(JSON.stringify(await server.listThreads(id))).not.toContain("Unseen");
  expect((await server.requestApi("GET", `/api/artifacts/${other}/docs?collection=tasks`)).docs).toEqual([]);
});

test("markup in titles, quotes and comments stays text", async () => {
  const markup = '<img src="x" onerror="alert(1)">';
  const id = await server.publish(launchPlan, { title: markup, note: markup });
  const fields = new FormData();
  fields.set("anchor", JSON.stringify({ kind: "element", selector: markup, quote: markup }));
  fields.set("body", `${markup} **bold** [run](javascript:alert(1)) ![pixel](/_clax/icon.svg)`);
  fields.set("version", "1");
  await server.requestApi("POST", `/api/artifacts/${id}/threads`, fields);

  const { tab } = await openViewer(`/a/${id}`);
  await tab.getByText("Not found in this version").waitFor();
  expect(await tab.getByText(markup).count()).toBe(4);
  expect(await tab.locator(".markdown strong").textContent()).toBe("bold");
  expect(await tab.locator("img, .markdown a").count()).toBe(0);
});
