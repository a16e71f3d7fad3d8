import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { isFirefox, launchPlan, useBrowser, useServer } from "./support.ts";

const server = useServer();
const { openViewer } = useBrowser(server);

/** Clicks Comment and waits until the page is in picking mode. */
async function startPicking({ page, getButton }) {
  await getButton("Comment").click();
  await expect.poll(() => page.locator("h1").evaluate((h1) => getComputedStyle(h1).cursor)).toBe("crosshair");
}

/** Counts the dark pixels in the top half of `clip`. The count is 0 if its text is shifted out of the image. */
function countDarkPixelsInTopHalf(clip) {
  return clip.evaluate(async (image) => {
    await image.decode();
    const [width, height] = [image.naturalWidth, image.naturalHeight >> 1];
    const context = new OffscreenCanvas(width, height).getContext("2d");
    context.drawImage(image, 0, 0);
    return context.getImageData(0, 0, width, height).data.filter((value, index) => index % 4 === 0 && value < 80)
      .length;
  });
}

test("a comment on an element reaches the agent with a clip, and its new version and reply are displayed", async () => {
  const agent = await server.registerAgent();
  const id = await agent.publish(launchPlan);
  const viewer = await openViewer(`/a/${id}`);
  const { tab, page, getButton } = viewer;

  await startPicking(viewer);
  await page.getByText("Approve").click();
  await tab.getByLabel("Your comment").fill("Call this **Ship it**");
  expect(await page.locator("body > button").textContent()).toBe("Approve");
  await viewer.waitForClip();
  await getButton("Send to agent").click();

  const [item] = await agent.waitForFeedback();
  expect(item).toMatchObject({ body: "Call this **Ship it**", version: 1 });
  expect(item.anchor).toMatchObject({ kind: "element", selector: "button", quote: "Approve", file: "index.html" });
  const { width } = await page.getByText("Approve").boundingBox();
  expect(readFileSync(item.clip_path).readUInt32BE(16) / width).toBeCloseTo(2, 1);
  const thread = tab.getByRole("article", { name: "Thread 1" });
  await thread.getByText("pi is working on it").waitFor();

  await agent.publish(launchPlan.replace(">Approve", ">Ship it"), { id, if_version: 1, note: "Renamed the button" });
  await agent.requestApi("POST", `/api/artifacts/${id}/threads/${item.thread_id}/comments`, {
    body: "Done.",
    author_kind: "agent",
  });
  await page.getByText("Ship it").waitFor();
  await tab.getByText("Renamed the button").waitFor();
  await thread.getByText("Done.").waitFor();
  await thread.getByText("Addressed in v2").waitFor();
  await page.getByRole("button", { name: "Thread 1" }).waitFor();

  await thread.getByLabel("Reply").fill("Thanks");
  await getButton("Reply").click();
  expect(await agent.waitForFeedback()).toMatchObject([{ body: "Thanks" }]);
  // The reply and its delivery state may still move the button.
  await getButton("Resolve").press("Enter");
  await page.getByRole("button", { name: "Thread 1" }).waitFor({ state: "detached" });
  await getButton("Resolved 1").click();
  await getButton("Reopen").click();
  await getButton("Open 1").waitFor();

  await tab.getByLabel("Version").selectOption("1");
  await page.getByText("Approve").waitFor();
  await tab.getByRole("link", { name: "The latest is v2" }).click();
  await page.getByText("Ship it").waitFor();
});

test("the clip of a drawing has the page's styles", async () => {
  const id = await server.publish(
    '<style>rect { fill: white }</style><h1>Chart</h1><p><svg><rect width="99" height="99"/></svg>',
  );
  const viewer = await openViewer(`/a/${id}`);
  await startPicking(viewer);
  await viewer.page.locator("rect").click();
  expect(await countDarkPixelsInTopHalf(viewer.tab.getByAltText("Clip"))).toBe(0);
});

// Firefox's driver selects no text with a double click.
test.skipIf(isFirefox)(
  "a comment on selected text defers a new version, stays anchored to its text, and is sent by @agent",
  async () => {
    const agent = await server.registerAgent();
    const id = await agent.publish(launchPlan);
    const { tab, page, getButton, waitForBridge } = await openViewer(`/a/${id}`);

    await waitForBridge();
    await page.locator("em").dblclick();
    await getButton("Comment on selection").click();
    await tab.getByLabel("Your comment").fill("Too early?");
    expect(await countDarkPixelsInTopHalf(tab.getByAltText("Clip"))).toBeGreaterThan(0);
    await agent.publish(launchPlan.replace('<p id="summary">', "<p>New intro</p><p>"), { id, if_version: 1 });
    await tab.getByText("The latest is v2").waitFor();
    expect(await page.getByText("New intro").count()).toBe(0);
    await getButton("Save").click();

    await page.getByText("New intro").waitFor();
    await page.getByRole("button", { name: "Thread 1" }).waitFor();
    const anchor = { kind: "range", quote: "March" };
    expect(await server.listThreads(id)).toMatchObject([
      { version_n: 1, sent_to_agent: false, has_clip: true, anchor },
    ]);

    await tab.getByLabel("Reply").fill("@agent check the date");
    await tab.keyboard.press("Control+Enter");
    expect(await agent.waitForFeedback()).toMatchObject([{ body: "Too early?" }, { body: "@agent check the date" }]);

    await agent.publish(launchPlan.replace("March", "May"), { id, if_version: 2 });
    await tab.getByText("Not found in this version").waitFor();
  },
);

test("comments can be made by keyboard alone, and sent together to one of several agents", async () => {
  const [author, other] = [await server.registerAgent("author"), await server.registerAgent("other")];
  const id = await author.publish(launchPlan);
  const { tab, page, getButton } = await openViewer(`/a/${id}`);
  const heading = page.locator("h1");
  const pressKeys = async (...keys) => {
    for (const key of keys) await tab.keyboard.press(key);
  };

  await heading.waitFor();
  for (const keys of [["ArrowDown"], ["ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowLeft"]]) {
    await pressKeys("c");
    await expect.poll(() => heading.evaluate((h1) => getComputedStyle(h1).cursor)).toBe("crosshair");
    await pressKeys(...keys, "Enter");
    await tab.locator("textarea:focus").waitFor();
    await tab.keyboard.type("Shorter");
    await pressKeys("Tab", "Tab", "Enter");
    await tab.getByLabel("New comment").waitFor({ state: "detached" });
  }

  await tab.getByLabel("Send to").selectOption({ label: "other" });
  await getButton("Send all 2").press("Enter");
  expect(await other.waitForFeedback()).toMatchObject([{ anchor: { selector: "h1" } }, { anchor: { selector: "ul" } }]);
  expect(await author.waitForFeedback(0)).toEqual([]);
});

// Times out under Firefox's driver, probably in the touch or theme emulation.
test.skipIf(isFirefox)(
  "at phone width there is no horizontal overflow, a tap picks an element, and the page receives the theme",
  async () => {
    const id = await server.publish(launchPlan, { title: "A launch plan with a title far too long for a phone" });
    const viewer = await openViewer(`/a/${id}`, {
      viewport: { width: 360, height: 700 },
      hasTouch: true,
      colorScheme: "dark",
    });
    const { tab, page, getButton } = viewer;
    const getScrollWidth = () =>
      tab.evaluate(() => Math.max(...[...document.querySelectorAll("html, main")].map((part) => part.scrollWidth)));

    await page.locator("html[data-theme=dark]").waitFor();
    await startPicking(viewer);
    await page.getByText("Record the demo").tap();
    await tab.getByLabel("Your comment").fill("x".repeat(300));
    await viewer.waitForClip();
    await getButton("Save").tap();
    await tab.getByRole("article", { name: "Thread 1" }).waitFor();
    expect(await getScrollWidth()).toBe(360);

    await tab.getByLabel("All pages").tap();
    await getButton("Use the light theme").tap();
    await tab.getByRole("link", { name: /far too long/ }).waitFor();
    expect(await getScrollWidth()).toBe(360);
    await tab.goto(`${server.getOrigin()}/a/${id}`);
    await page.locator("html[data-theme=light]").waitFor();
  },
);

test("a thread link opens its file, and a new version preserves the file and the scroll position", async () => {
  const createDetailsFile = (word) => ({
    "more/details.html": { content: `<div style="height: 3000px"></div><h1>${word}</h1>` },
  });
  const id = await server.publish('<a href="more/details.html">Details</a>', { files: createDetailsFile("Costs") });
  const viewer = await openViewer(`/a/${id}`);
  const { tab, page, getButton } = viewer;
  const expectScrolled = () => expect.poll(() => page.locator("h1").evaluate(() => scrollY > 2000)).toBe(true);

  await page.getByText("Details").click();
  await startPicking(viewer);
  await page.getByText("Costs").click();
  await tab.getByLabel("Your comment").fill("Per month?");
  await viewer.waitForClip();
  await getButton("Save").click();
  await getButton("Open 1").waitFor();
  expect(await server.listThreads(id)).toMatchObject([{ anchor: { file: "more/details.html" } }]);

  await tab.goto(`${server.getOrigin()}/a/${id}?thread=${(await server.listThreads(id))[0].id}`);
  await expectScrolled();
  await viewer.waitForClip();
  await getButton("Resolve").click();
  await getButton("Open 0").waitFor();
  await server.publish("<p>Start", { id, if_version: 1, files: createDetailsFile("Monthly costs") });
  await page.getByText("Monthly costs").waitFor();
  await expectScrolled();
});

test("a draft is announced, updates with its revisions, and is replaced by the published version", async () => {
  const agent = await server.registerAgent();
  const id = await agent.publish(launchPlan);
  const { tab, page, getButton } = await openViewer(`/a/${id}`);
  const putDraft = (content) =>
    agent.requestApi("PUT", `/drafts/${id}`, { files: { "index.html": { content } }, note: "Trying a table" });

  await putDraft("<h1>First try</h1>");
  await tab.getByText("pi has a draft: Trying a table").waitFor();
  await getButton("Show draft").click();
  await page.getByText("First try").waitFor();
  await putDraft("<h1>Second try</h1>");
  await page.getByText("Second try").waitFor();

  await agent.publish("<h1>Final</h1>", { id, if_version: 1 });
  await page.getByText("Final").waitFor();
  expect(await getButton("Hide draft").count()).toBe(0);
});

test("a comment typed while the server is stopped is preserved, and every tab reconnects after a restart", async () => {
  const id = await server.publish(launchPlan);
  const { tab, getButton } = await openViewer(`/a/${id}`);
  await getButton("Comment").click();
  await getButton("Whole page").click();
  await tab.getByLabel("Your comment").fill("Do not lose this");
  const second = await tab.context().newPage();
  await second.goto(`${server.getOrigin()}/a/${id}`);
  await second.getByText("No open threads").waitFor();

  await server.stop();
  await getButton("Save").click();
  await tab.getByRole("alert").getByText("Clax is not running").waitFor();
  await tab.getByText("this view is not live").waitFor();
  await server.restart();
  await tab.getByRole("alert").waitFor({ state: "detached" });
  // The viewer would ignore a second click within 500 ms.
  await getButton("Save").press("Enter");
  await second.getByText("Do not lose this").waitFor();
  expect(await server.listThreads(id)).toMatchObject([{ anchor: { kind: "artifact" } }]);

  await tab.close();
  await server.publish("<h1>After the restart</h1>", { id, if_version: 1 });
  await second.frameLocator("iframe").getByText("After the restart").waitFor();
});
