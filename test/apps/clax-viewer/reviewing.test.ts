import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { isFirefox, useBrowser, useServer } from "./support.ts";

const server = useServer();
const { openViewer } = useBrowser(server);

const createReviewPage = (tasks: string[], month = "March") => `<!doctype html>
  <body style="margin: 0; padding: 0 40px; min-height: 3000px; color: white; font: 18px sans-serif;
    background: linear-gradient(90deg, #002080, #800020)">
  <h1>Launch plan</h1><p>We ship in <em>${month}</em> after the review.</p><p>The beta starts in March too.</p>
  <ul>${tasks.map((task) => `<li><span>${task}</span> <button>Edit</button></li>`).join("")}</ul>
  <div id="chart" style="height: 120px; padding: 40px; background: #0008"><b>Revenue</b></div>`;

/** Returns the clip's size, and the fractions of its pixels that are light (text) and saturated (the gradient). */
function measureClip(clip) {
  return clip.evaluate(async (image) => {
    await image.decode();
    const { naturalWidth: width, naturalHeight: height } = image;
    const context = new OffscreenCanvas(width, height).getContext("2d");
    context.drawImage(image, 0, 0);
    const { data } = context.getImageData(0, 0, width, height);
    const pixels = Array.from({ length: width * height }, (_, index) => data.subarray(index * 4, index * 4 + 3));
    const getFraction = (predicate) => pixels.filter(predicate).length / pixels.length;
    return {
      width,
      height,
      light: getFraction(([, green]) => green > 170),
      saturated: getFraction(([red, green, blue]) => green < 40 && red + blue > 50),
    };
  });
}

// Firefox's driver selects no text with a double click.
test.skipIf(isFirefox)(
  "selections and areas have readable clips, pins never move to other content, and versions compare",
  async () => {
    const agent = await server.registerAgent();
    const tasks = ["Write the guide", "Record the demo", "Send the mail"];
    const id = await agent.publish(createReviewPage(tasks));
    const { tab, page, getButton, waitForBridge, waitForDialogToClose } = await openViewer(`/a/${id}`);
    const getThread = (number) => tab.getByRole("article", { name: `Thread ${number}` });
    const startPicking = async () => {
      await getButton("Comment").click();
      await expect.poll(() => page.locator("h1").evaluate((h1) => getComputedStyle(h1).cursor)).toBe("crosshair");
    };
    const dragPointer = async (from, to) => {
      await tab.mouse.move(from.x, from.y);
      await tab.mouse.down();
      await tab.mouse.move(to.x, to.y, { steps: 2 });
      await tab.mouse.up();
    };
    const submitComment = async (body) => {
      const { width, height, light, saturated } = await measureClip(tab.getByLabel("New comment").getByAltText("Clip"));
      expect(light, body).toBeGreaterThan(0.005);
      expect(saturated, body).toBeGreaterThan(0.1);
      expect(width, body).toBeGreaterThan(height);
      await tab.getByLabel("Your comment").fill(body);
      await tab.keyboard.press("Control+Enter");
      const { feedback, text } = await agent.requestApi("GET", "/feedback?wait=30");
      // The composer ends picking mode when it closes, which may be after the agent has the comment.
      await tab.getByLabel("New comment").waitFor({ state: "detached" });
      return { ...feedback[0], text };
    };

    await waitForBridge();
    await page.getByText("We ship").click({ clickCount: 3, position: { x: 20, y: 8 } });
    await getButton("Comment on selection").click();
    const paragraph = await submitComment("paragraph");
    expect(paragraph.anchor).toMatchObject({ kind: "range", quote: "We ship in March after the review." });
    expect(await page.locator(paragraph.anchor.selector).textContent()).toBe(paragraph.anchor.quote);

    await startPicking();
    const [first, second] = [await page.locator("em").boundingBox(), await page.getByText("The beta").boundingBox()];
    await dragPointer({ x: first.x + 1, y: first.y + 8 }, { x: second.x + 600, y: second.y + 8 });
    const { anchor } = await submitComment("two");
    expect(anchor.quote).toBe("March after the review. The beta starts in March too.");
    expect(anchor.selector).toMatch(/^p/);

    await startPicking();
    const chart = await page.locator("#chart").boundingBox();
    await dragPointer({ x: chart.x + 10, y: chart.y + 20 }, { x: chart.x + 210, y: chart.y + 120 });
    const area = await submitComment("area");
    expect(area.text).toContain("area in #chart (24% × 50%, 1% from the left and 10% from the top)  «Revenue»");
    expect(readFileSync(area.clip_path).readUInt32BE(16)).toBeCloseTo(400, -1);

    const saveComment = async () => {
      await tab.getByLabel("Your comment").fill("Check this");
      await getButton("Save").press("Enter");
      await tab.getByLabel("New comment").waitFor({ state: "detached" });
    };
    for (const target of [page.locator("li").nth(1), page.locator("li button").nth(1), page.getByText(tasks[2])]) {
      await startPicking();
      await target.click();
      await saveComment();
    }
    await page.locator("em").dblclick();
    await getButton("Comment on selection").click();
    await saveComment();
    await getThread(7).waitFor();

    // An anchor from a version 1 store has no fingerprint.
    for (const [index, quote] of [
      [2, `${tasks[1]} Edit`],
      [3, `${tasks[2]} Edit`],
    ]) {
      const form = new FormData();
      const storedAnchor = { kind: "element", selector: `li:nth-child(${index})`, quote };
      for (const field of Object.entries({ version: "1", body: "Older", anchor: JSON.stringify(storedAnchor) }))
        form.set(...field);
      await server.requestApi("POST", `/api/artifacts/${id}/threads`, form);
    }

    // Thread 3 is resolved without a new version, and stays in the Open tab.
    const threadPath = `/api/artifacts/${id}/threads/${area.thread_id}`;
    await agent.requestApi("POST", `${threadPath}/comments`, { body: "It is correct.", author_kind: "agent" });
    await agent.requestApi("POST", `${threadPath}/resolve`, { as: "agent" });
    await getThread(3).getByText("Resolved by pi").waitFor();
    expect(await getThread(3).getByText("Addressed in").count()).toBe(0);

    await agent.publish(createReviewPage([tasks[0], tasks[2]], "May"), {
      id,
      if_version: 1,
      note: "Dropped the demo",
    });
    const listDetached = () =>
      tab.getByRole("article").filter({ hasText: "Not found in this version" }).locator(".marker").allTextContents();
    await expect.poll(listDetached).toEqual(["1", "2", "4", "5", "7", "8"]);
    const [pin, item] = [await page.getByLabel("Thread 6").boundingBox(), await page.getByText(tasks[2]).boundingBox()];
    expect(pin.y + 16).toBeCloseTo(item.y, 0);

    await getButton("Changes").click();
    await tab.getByRole("list", { name: "Versions" }).getByText("Dropped the demo").waitFor();
    await tab.locator("ins", { hasText: "May" }).waitFor();
    expect((await tab.locator("del").allTextContents()).join("")).toMatch(/March.*Record.*demo/s);
    await getButton("Source").click();
    await tab.locator("ins", { hasText: "<em>May</em>" }).waitFor();
    await tab.keyboard.press("Escape");
    await waitForDialogToClose();

    await getThread(1).getByLabel("Edit comment").click();
    const getCaretDistance = (field) => field.value.length - field.selectionStart;
    expect(await tab.getByLabel("Edited comment").evaluate(getCaretDistance)).toBe(0);
    await tab.getByLabel("Edited comment").fill("Say April");
    await tab.keyboard.press("Control+Enter");
    const { text } = await agent.requestApi("GET", "/feedback?wait=30");
    expect(text).toContain('(edited; replaces the earlier text): "Say April"');
    await getThread(1).getByText("edited", { exact: true }).waitFor();

    await tab.reload();
    await getThread(3).getByRole("button", { name: "Mark as seen" }).click();
    await getThread(3).waitFor({ state: "detached" });
    expect(await tab.evaluate(() => document.activeElement.localName)).toBe("aside");
  },
);

test("typed text, the file and the scroll position outlive navigation, and only a requested draft is shown", async () => {
  const agent = await server.registerAgent();
  const files = { "costs.html": { content: '<div style="height: 3000px"></div><h1>Costs</h1>' } };
  const id = await agent.publish('<a href="costs.html">Details</a>', { title: "Café menu", files });
  const { tab, page, getButton, waitForBridge, waitForDialogToClose } = await openViewer("/");
  const expectScrolled = () => expect.poll(() => page.locator("h1").evaluate(() => scrollY)).toBe(1234);

  await tab.getByLabel("Search pages").fill("cafe");
  await tab.getByRole("link", { name: "Café menu" }).click();
  await tab.goBack();
  expect(await tab.getByLabel("Search pages").inputValue()).toBe("cafe");
  await tab.getByRole("link", { name: "Café menu" }).click();
  await page.getByText("Details").click();
  await page.getByText("Costs").waitFor();
  await waitForBridge();
  await page.locator("h1").evaluate(() => scrollTo(0, 1234));
  const readStoredScroll = () => tab.evaluate((key) => sessionStorage.getItem(key), `clax-scroll:${id}`);
  await expect.poll(readStoredScroll).toContain('["costs.html",1234]');
  await getButton("Comment").click();
  await getButton("Whole page").click();
  await tab.getByLabel("Your comment").fill("x".repeat(10_001));
  await tab.keyboard.press("Control+Enter");
  await tab.getByText("“Your comment” is too long. The limit is 10000 characters.").waitFor();
  await tab.getByLabel("Your comment").fill("Half a thought");
  await tab.reload();
  await expectScrolled();
  expect(await tab.getByLabel("Your comment").inputValue()).toBe("Half a thought");
  await tab.getByLabel("Your comment").press("Escape");
  await tab.getByLabel("New comment").waitFor({ state: "detached" });

  await getButton("Page details").click();
  await tab.getByLabel("Description").fill("Unsaved");
  await tab.getByLabel("New tag").fill("fod");
  await getButton("Add tag").press("Enter");
  await tab.getByRole("button", { name: "fod", pressed: true }).waitFor();
  await tab.keyboard.press("Escape");
  await waitForDialogToClose();
  await getButton("Page details").click();
  expect(await tab.getByLabel("Description").inputValue()).toBe("Unsaved");
  await getButton("Fork v1").click();
  await tab.getByText("Fork of Café menu v1").waitFor();
  await tab.goBack();
  await expectScrolled();

  const putDraft = (content) => agent.requestApi("PUT", `/drafts/${id}`, { files: { "costs.html": { content } } });
  await putDraft("<h1>First draft</h1>");
  await getButton("Show draft").click();
  await page.getByText("First draft").waitFor();
  await agent.publish("<p>Start", { id, if_version: 1 });
  await putDraft("<h1>Second draft</h1>");
  await getButton("Show draft").waitFor();
  await page.getByText("Costs").waitFor();

  const questions = [{ header: "Month", question: "When?", options: [{ label: "March" }, { label: "May" }] }];
  const { question } = await agent.requestApi("POST", "/questions", { source: "ask", questions, artifact_id: id });
  await tab.getByLabel("Something else").fill("June, if the review passes");
  await tab.getByLabel("May").check();
  await server.requestApi("POST", `/api/questions/${question.id}/decline`, {});
  await tab.getByText("What you typed is in the inbox").waitFor();
  await tab.getByLabel("All pages").click();
  await tab.getByRole("link", { name: "Inbox" }).click();
  await expect
    .poll(async () => (await tab.getByLabel("Unsent text").locator("blockquote").allTextContents()).sort())
    .toEqual(["Half a thought", "June, if the review passes", "Unsaved"]);

  await tab.getByRole("link", { name: "Pages" }).click();
  await tab.getByRole("listitem").getByText("Fork of Café menu v1").waitFor();
  await getButton("Edit tags").click();
  await tab.getByLabel("fod (1 page)").fill("food");
  await getButton("Rename").press("Enter");
  await tab.getByLabel("food (1 page)").waitFor();
  tab.once("dialog", (confirmation) => confirmation.accept());
  await getButton("Delete food").click();
  await tab.getByText("There are no tags").waitFor();
});

test("at phone width, a report shows its reason, recipients and expired claim, and a double click acts once", async () => {
  const agent = await server.registerAgent();
  const { queue } = await server.requestApi("POST", "/api/queues", { name: "Checkout and payment ".repeat(5) });
  const queuePath = `/api/queues/${queue.id}`;
  const { tab, getButton, waitForDialogToClose } = await openViewer("/queues", {
    viewport: { width: 360, height: 900 },
  });
  for (const title of ["Total", "Tax"]) {
    await getButton("File a report").press("Enter");
    await tab.getByLabel("Title").fill(title);
    await tab.getByLabel("What went wrong").fill("It is off");
    await getButton("File").press("Enter");
    await waitForDialogToClose();
    await tab.getByRole("article", { name: title }).waitFor();
  }
  expect(await tab.locator("main").evaluate((main) => main.scrollWidth)).toBe(360);

  const total = tab.getByRole("article", { name: "Total" });
  const sendReply = async (body) => {
    await total.getByLabel("Reply").fill(body);
    await tab.keyboard.press("Control+Enter");
  };
  await sendReply("Anyone?");
  await total.getByText("no agent received it").waitFor();
  await agent.requestApi("POST", `${queuePath}/watch`);
  await sendReply("Only in euros");
  await total.getByText("Your reply was sent to pi.").waitFor();
  const [reply] = await agent.waitForFeedback();
  expect(reply.body).toBe("Only in euros");

  await total.getByLabel("Reply").fill("Not sent yet");
  await tab.reload();
  expect(await total.getByLabel("Reply").inputValue()).toBe("Not sent yet");

  const tax = tab.getByRole("article", { name: "Tax" });
  await tax.getByLabel("Reason").selectOption("wontfix");
  await tax.getByRole("button", { name: "Resolve" }).click();
  await getButton("Resolved 1").click();
  await tax.getByText("Resolved: Won't fix").waitFor();
  await getButton("Open 1").click();

  // The server sends no event for an expiry. A real claim lasts 600 s, so the responses get a shorter one.
  const { reports } = await server.requestApi("GET", `${queuePath}/reports`);
  let isClaimed = true;
  await tab.route("**/reports?*", (route) => {
    reports[0].claim = { holder_name: "pi", expires_at: new Date(Date.now() + 1000).toISOString() };
    return isClaimed ? route.fulfill({ json: { reports } }) : route.continue();
  });
  await server.requestApi("PATCH", queuePath, { name: "Shop" });
  await total.getByText("pi is working on it").waitFor();
  isClaimed = false;
  await total.getByText("pi is working on it").waitFor({ state: "detached" });

  // The second click of the double click comes after the next card has moved under the pointer.
  for (const question of ["Serif?", "Bold?"])
    await agent.requestApi("POST", "/questions", { source: "ask", questions: [{ header: "Font", question }] });
  await tab.getByRole("link", { name: "Inbox 2" }).click();
  await getButton("Skip").first().click();
  await tab.getByRole("link", { name: "Inbox 1" }).waitFor();
  await tab.locator("button:hover", { hasText: "Skip" }).waitFor();
  await tab.mouse.down({ clickCount: 2 });
  await tab.mouse.up({ clickCount: 2 });
  await tab.getByLabel("Your answer").fill("Yes");
  await getButton("Answer").click();
  // Until the response arrives, the answer may also be listed as unsent text.
  await tab.getByLabel("Question from pi").locator("blockquote", { hasText: "Yes" }).waitFor();
  expect(await tab.getByText("Not delivered to the agent yet.").count()).toBe(2);
});
