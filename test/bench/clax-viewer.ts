// The viewer in Chromium, against the embedded server.
import { chromium } from "playwright-core";
import { createPublishBody, startServer } from "../apps/clax-server/support.ts";
import { chromiumPath } from "../support/chromium.ts";
import { measureDuration, type Row, runInterleaved } from "./support/measure.ts";

/** Publishes a page of `threadCount` list items with one thread on each, and returns its viewer path. */
async function createReviewedPage(server, threadCount: number): Promise<string> {
  const quotes = Array.from({ length: threadCount }, (_, index) => `Item ${index}`);
  const html = `<ul>${quotes.map((quote) => `<li>${quote}</li>`).join("")}</ul>`;
  const agent = await server.registerAgent();
  const { artifact } = await agent.post("/artifacts", createPublishBody({ html }));
  for (const [index, quote] of quotes.entries()) {
    const anchor = JSON.stringify({ kind: "element", selector: `li:nth-child(${index + 1})`, quote });
    await server.postComment(`/artifacts/${artifact.id}`, "Shorter", { anchor });
  }
  return `/a/${artifact.id}`;
}

export default async function* (): AsyncGenerator<Row> {
  if (!chromiumPath) return;
  const server = await startServer();
  const browser = await chromium.launch({ executablePath: chromiumPath });
  try {
    const origin = `http://localhost:${server.port}`;
    const tab = await browser.newPage();
    tab.setDefaultTimeout(120_000);
    await tab.goto(origin + (await server.cli.post("/browser-login", { next: "/" })).path);
    await tab.waitForURL(`${origin}/`);
    const createCase = async (threadCount: number) => {
      const path = await createReviewedPage(server, threadCount);
      return async () => {
        await tab.goto("about:blank");
        return measureDuration(async () => {
          await tab.goto(origin + path);
          await tab
            .frameLocator("iframe")
            .locator(`[aria-label="Thread ${threadCount}"]`)
            .waitFor({ state: "attached" });
        });
      };
    };
    const { few, many } = await runInterleaved({ few: await createCase(500), many: await createCase(5000) });
    yield {
      label: "Clax viewer: load a page with 5,000 threads, until its last pin",
      unit: "ms",
      value: many.ms,
      baseline: ["500 threads", few.ms],
      limit: 10 * few.ms,
    };
  } finally {
    await browser.close();
    await server.remove();
  }
}
