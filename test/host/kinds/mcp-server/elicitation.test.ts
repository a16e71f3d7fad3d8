import { expect, onTestFinished, test } from "vitest";
import { createElicit } from "../../../../host/kinds/mcp-server/elicitation.ts";
import { createDialogScreen } from "../../../support/dialog-screen.ts";

function startForm(properties, { message = "Answer this.", required = [] } = {}) {
  const screen = createDialogScreen();
  const controller = new AbortController();
  // An open form would block the requests of later tests.
  onTestFinished(() => controller.abort());
  const request = { message, requestedSchema: { properties, required } };
  const result = createElicit("shop", screen.ctx)(request, controller.signal);
  return { screen, controller, result, input: screen.ctx.ui.input };
}

test("a long list scrolls below the field's name, and a toggle keeps the cursor", async () => {
  const values = Array.from({ length: 40 }, (_, index) => `v${index + 1}`);
  const { screen, result } = startForm({
    region: { type: "string", enum: values },
    tags: { type: "array", items: { enum: values } },
  });
  await screen.press("confirm", "pageDown", "pageDown", "pageDown");
  expect(await screen.render()).toEqual(expect.arrayContaining(["region (optional)", "→ 31. v30"]));
  await screen.press("confirm", "pageDown", "pageDown", "confirm", "down", "confirm");
  expect(await screen.render()).toEqual(expect.arrayContaining(["tags", "21. [x] v20", "→ 22. [x] v21"]));
  await screen.press("done", "confirm", "confirm");
  expect(await result).toEqual({ action: "accept", content: { region: "v30", tags: ["v20", "v21"] } });
});

test("a long message and description are cut with a marker", async () => {
  const text = "word ".repeat(500);
  const { screen, input, result } = startForm({ city: { type: "string", description: text } }, { message: text });
  input.mockResolvedValue("Oslo");
  for (const length of [2500, 2506]) {
    await screen.press("confirm", "confirm");
    expect((await screen.render()).join(" ")).toContain(`… [cut at 2000 of ${length} characters]`);
    await screen.press("down", "confirm");
  }
  await screen.press("confirm");
  expect(await result).toEqual({ action: "accept", content: { city: "Oslo" } });
  expect(input.mock.calls[0][0]).toBe('MCP server "shop" asks:\ncity (optional)');
});

test("the review has a row for each field, and Edit keeps a value unless it is changed or cleared", async () => {
  const { screen, input, result } = startForm(
    {
      branch: { type: "string", default: "main" },
      count: { type: "number" },
      note: { type: "string" },
      force: { type: "boolean", default: false },
    },
    { required: ["count"] },
  );
  for (const text of ["release", "3", "", "", undefined]) input.mockResolvedValueOnce(text);
  const review = ['branch: "release"', "count: 3", "note: (empty)", "force: false", "", "→ 1. Send"];
  const openEdit = ["down", "down", "confirm"];
  await screen.press("confirm", "confirm");
  // An empty input, Escape in the input, and Escape in the list of fields.
  for (const key of ["confirm", "confirm", "cancel"]) {
    await screen.press(...openEdit, key);
    expect((await screen.render()).slice(2, 8)).toEqual(review);
  }
  expect(input.mock.lastCall[0]).toContain("branch (current: release)");
  await screen.press(...openEdit, "down", "down", "down", "down");
  expect((await screen.render()).slice(-4, -2)).toEqual(["→ 5. Clear branch", "6. Clear force"]);
  await screen.press("confirm", "confirm");
  expect(await result).toEqual({ action: "accept", content: { count: 3, force: false } });
});

test("an abort during Edit cancels the form", async () => {
  const { screen, controller, result } = startForm({ force: { type: "boolean" } });
  await screen.press("confirm", "confirm", "down", "down", "confirm");
  expect(await screen.render()).toContain("Edit which field?");
  controller.abort();
  expect(await result).toEqual({ action: "cancel" });
});
