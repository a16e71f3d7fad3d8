import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { confirmInPages, selectInPages } from "../../../host/pi/paged-dialogs.ts";
import { proposeConsent } from "../../../host/plan/consent-proposal.ts";
import { listPendingEffects } from "../../../host/plan/queries.ts";
import { createDialogScreen } from "../../support/dialog-screen.ts";
import { createPluginFiles } from "../../support/project.ts";
import { loadTestWorkspace } from "../../support/workspace.ts";

const createRows = (prefix, length) => Array.from({ length }, (_, index) => `${prefix}${index}`);
const longText = createRows("row", 44).join("\n");

test("at any sizes, the pages fit and show every word once before the choices", async () => {
  const size = fc.tuple(fc.integer({ min: 40, max: 120 }), fc.integer({ min: 10, max: 40 }));
  const counts = [fc.integer({ min: 1, max: 200 }), fc.integer({ min: 1, max: 30 })];
  const screen = createDialogScreen();
  const property = fc.asyncProperty(
    fc.array(size, { minLength: 1 }),
    ...counts,
    fc.constantFrom(" ", "\n"),
    async (sizes, wordCount, labelCount, separator) => {
      const words = createRows("word", wordCount);
      const answer = selectInPages(screen.ctx, words.join(separator), createRows("choice", labelCount));
      const shownWords = [];
      for (let pageIndex = 0; ; pageIndex++) {
        const [columns, rows] = sizes[pageIndex % sizes.length];
        screen.resize(columns, rows);
        const page = await screen.render();
        expect(page.length).toBeLessThanOrEqual(rows);
        expect(page.filter((row) => row.length > columns)).toEqual([]);
        shownWords.push(...(page.join(" ").match(/word\d+/g) ?? []));
        if (page.join().includes("choice0")) break;
        await screen.press("confirm");
      }
      expect(shownWords).toEqual(words);
      await screen.press("up", "confirm");
      expect(await answer).toBe("choice0");
    },
  );
  await fc.assert(property, { seed: 1 });
});

test("pages are balanced, and further Enters on the last page select nothing", async () => {
  const screen = createDialogScreen();
  const answer = confirmInPages(screen.ctx, "row", longText);
  for (const pageNumber of [1, 2, 3]) {
    const page = await screen.render();
    expect(page.filter((row) => row.startsWith("row"))).toHaveLength(15);
    expect(page.at(-2)).toContain(`Page ${pageNumber} of 3`);
    await screen.press("confirm");
  }
  await screen.press("confirm", "down", "down", "confirm");
  expect(await answer).toBe(false);
});

test("Enter does not pass a page that was not rendered, or that the terminal is too small for", async () => {
  const screen = createDialogScreen();
  const answer = confirmInPages(screen.ctx, "Allow?", longText);
  await screen.render();
  for (const key of ["confirm", "confirm", "confirm", "down", "confirm"]) screen.component.handleInput(key);
  screen.resize(80, 5);
  expect(await screen.render()).toEqual(["Enlarge the terminal to see this dialog."]);
  await screen.press("confirm");
  screen.resize(80, 24);
  expect((await screen.render()).at(-2)).toContain("Page 2 of 3");
  await screen.press("cancel");
  expect(await answer).toBe(false);
});

test("a text that fits is an overlay too, and preselects Yes", async () => {
  const screen = createDialogScreen();
  const answer = confirmInPages(screen.ctx, "Allow?", "One line.");
  await screen.press("confirm");
  expect(await answer).toBe(true);
  expect(screen.ctx.ui.custom.mock.calls[0][1]).toMatchObject({ overlay: true });
});

test("an Enter that may be meant for the editor approves nothing", async () => {
  const screen = createDialogScreen();
  const afterTyping = confirmInPages(screen.ctx, "Allow?", "One line.");
  await screen.press("o", "k", "confirm", "cancel");
  screen.ctx.ui.getEditorText.mockReturnValue("A draft");
  const withDraft = confirmInPages(screen.ctx, "Allow?", "One line.");
  await screen.press("confirm", "cancel");
  const deliberate = confirmInPages(screen.ctx, "Allow?", "One line.");
  await screen.press("down", "confirm");
  expect([await afterTyping, await withDraft, await deliberate]).toEqual([false, false, true]);
});

test("a dialog keeps the focus until it is aborted, and the next one waits", async () => {
  const screen = createDialogScreen();
  const { tui } = screen;
  const controller = new AbortController();
  tui.setFocus("Pi's input");
  const first = confirmInPages(screen.ctx, "First?", "One line.", { signal: controller.signal });
  await screen.render();
  const second = confirmInPages(screen.ctx, "Second?", "One line.");
  tui.setFocus("Pi's editor");
  expect(await screen.render()).toContain("First?");
  expect(tui.focusedComponent).toBe(screen.component);
  controller.abort();
  expect(await screen.render()).toContain("Second?");
  await screen.press("confirm");
  expect([await first, await second, tui.focusedComponent]).toEqual([false, true, "Pi's editor"]);
  expect(await confirmInPages(screen.ctx, "Allow?", "One line.", { signal: controller.signal })).toBe(false);
});

test("a timeout declines and closes the dialog", async () => {
  const screen = createDialogScreen();
  expect(await confirmInPages(screen.ctx, "Allow?", longText, { timeout: 1 })).toBe(false);
  expect([screen.ctx.ui.custom.mock.calls.length, screen.component]).toEqual([1, undefined]);
});

test("an RPC client gets one plain dialog", async () => {
  createDialogScreen();
  const ui = { confirm: vi.fn(), select: vi.fn() };
  await confirmInPages({ mode: "rpc", ui }, "Allow?", longText, { timeout: 5 });
  await selectInPages({ mode: "rpc", ui }, longText, ["One"], { timeout: 5 });
  expect(ui.confirm.mock.calls).toEqual([["Allow?", longText, { timeout: 5 }]]);
  expect(ui.select.mock.calls).toEqual([[longText, ["One"], { timeout: 5 }]]);
});

test("the dialog and the pending list show programs before the agents of every plugin", async () => {
  const entries = [
    { kind: "agent", file: "helper.md" },
    { kind: "service", id: "idle", module: "idle.ts" },
  ];
  const files = { "helper.md": "---\nname: helper\ndescription: Helps\n---\nHelp.", "idle.ts": "" };
  const workspace = await loadTestWorkspace({
    ...createPluginFiles("one", entries, files),
    ...createPluginFiles("two", entries, files),
  });
  for (const listing of [proposeConsent(workspace).lines, listPendingEffects(workspace.plan)])
    expect(listing.map((line) => line.split(" ")[0])).toEqual(["service", "service", "agent", "agent"]);
});
