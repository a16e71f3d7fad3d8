import { expect, test } from "vitest";
import { launchPlan, useBrowser, useServer } from "./support.ts";

const server = useServer();
const { openViewer } = useBrowser(server);

test("the gallery updates on publish, and searches, pins, tags, forks and deletes", async () => {
  const { tab, getButton } = await openViewer("/");
  const expectTitles = () => expect.poll(() => tab.getByRole("listitem").getByRole("link").allTextContents());
  await tab.getByText("No pages yet").waitFor();

  const id = await server.publish(launchPlan, { title: "Budget", description: "Costs by quarter" });
  await server.publish(launchPlan, { title: "Roadmap" });
  await expectTitles().toEqual(["Roadmap", "Budget"]);
  await tab.getByRole("listitem").filter({ hasText: "Budget" }).getByLabel("Pin").click();
  await expectTitles().toEqual(["Budget", "Roadmap"]);
  await tab.keyboard.press("/");
  await tab.keyboard.type("QUARTER costs");
  await expectTitles().toEqual(["Budget"]);

  await tab.getByRole("link", { name: "Budget" }).click();
  await getButton("Page details").click();
  await tab.getByLabel("New tag").fill("finance");
  await getButton("Add tag").click();
  await tab.getByRole("button", { name: "finance", pressed: true }).waitFor();
  await tab.getByLabel("Title").fill("Spending");
  await getButton("Save").click();
  await tab.getByLabel("All pages").click();
  await getButton("finance").click();
  await expectTitles().toEqual(["Spending"]);

  await tab.getByRole("link", { name: "Spending" }).click();
  const original = `${server.getOrigin()}/a/${id}`;
  await tab.waitForURL(original);
  await getButton("Page details").click();
  await getButton("Fork v1").click();
  await tab.waitForURL((url) => url.href !== original);
  await tab.goBack();
  await getButton("Page details").click();
  tab.once("dialog", (confirmation) => confirmation.accept());
  await getButton("Delete page").click();
  await expectTitles().toEqual(["Spending", "Roadmap"]);
  await tab.goto(original);
  await tab.getByText("No such page").waitFor();
});

test("questions are answered beside their page or in the inbox, skipped, or pulled from the terminal", async () => {
  const agent = await server.registerAgent();
  const id = await agent.publish(launchPlan);
  const askQuestion = async (questions, fields = {}) =>
    (await agent.requestApi("POST", "/questions", { source: "ask", questions, ...fields })).question.id;
  const waitForQuestion = async (question) =>
    (await agent.requestApi("GET", `/questions/${question}?wait=30`)).question;
  const createOptions = (...labels) => labels.map((label) => ({ label }));
  const { tab, getButton } = await openViewer(`/a/${id}`);

  const onPage = await askQuestion(
    [
      { header: "Month", question: "When?", options: createOptions("March", "May") },
      {
        header: "Where",
        question: "Which channels?",
        options: createOptions("Blog", "Mail", "Chat"),
        multi_select: true,
        other: false,
      },
      { header: "Name", question: "Called what?" },
    ],
    { artifact_id: id },
  );
  await tab.getByLabel("May").check();
  await tab.getByLabel("Something else").fill("June");
  await tab.getByLabel("Blog").check();
  await tab.getByLabel("Chat").check();
  await tab.getByLabel("Your answer").fill("Spring");
  await getButton("Answer").click();
  await tab.getByText("Not delivered to the agent yet.").waitFor();
  expect((await waitForQuestion(onPage)).answers).toEqual([
    { selected: [], text: "June" },
    { selected: ["Blog", "Chat"], text: null },
    { selected: [], text: "Spring" },
  ]);

  await tab.getByText("Delivered to the agent.").waitFor();
  await getButton("Dismiss question").click();
  await tab.getByLabel("Question from pi").waitFor({ state: "detached" });

  const skipped = await askQuestion([{ header: "Logo", question: "Keep it?" }]);
  await tab.getByLabel("1 question in the inbox").click();
  await tab.getByText("Blog, Chat").waitFor();
  await getButton("Skip").click();
  expect((await waitForQuestion(skipped)).status).toBe("declined");

  const inTerminal = await askQuestion([{ header: "Font", question: "Serif?" }], { in_terminal: true });
  await getButton("Ask me here").click();
  expect((await waitForQuestion(inTerminal)).pulled).toBe(true);
});

test("a report filed in the viewer reaches a watching agent, whose fix the user rejects and then verifies", async () => {
  const agent = await server.registerAgent();
  const { tab, getButton, waitForDialogToClose } = await openViewer("/queues");
  await getButton("New queue").click();
  await tab.getByRole("textbox", { name: "Name" }).fill("Shop");
  await getButton("Create").click();
  await tab.waitForURL(/queues\/\w+/);
  const queue = `/api${new URL(tab.url()).pathname}`;
  await agent.requestApi("POST", `${queue}/watch`);

  await getButton("File a report").click();
  await tab.getByLabel("Title").fill("Checkout");
  await tab.getByLabel("What went wrong").fill("The total is off");
  await getButton("File").click();
  await waitForDialogToClose();
  const [filed] = await agent.waitForFeedback();
  expect(filed).toMatchObject({ body: "The total is off", queue_event: "filed" });

  const report = `${queue}/reports/${filed.thread_id}`;
  const claimAndFix = async (summary) => {
    await agent.requestApi("POST", `${report}/claim`, {});
    await tab.getByText("pi is working on it").waitFor();
    await agent.requestApi("POST", `${report}/fix`, { summary });
    await tab.getByText(summary).waitFor();
  };
  await claimAndFix("Rounded the tax");
  await tab.getByLabel("Reply").fill("Still off");
  await getButton("Reopen with this").click();
  expect(await agent.waitForFeedback()).toMatchObject([{ body: "Still off", queue_event: "reopened" }]);
  await claimAndFix("Rounded the sum");
  await getButton("The fix works").click();
  await getButton("Resolved 1").click();
  await tab.getByText("Verified").waitFor();
});
