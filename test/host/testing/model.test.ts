import { expect, onTestFinished, test } from "vitest";
import { startModel } from "../../../host/testing/model.ts";
import { createTestProject } from "../../support/project.ts";

test("the scripted model sets no idle timeout on a connection", async () => {
  const model = await startModel(["Hello."]);
  onTestFinished(model.close);
  const response = await fetch(model.url, { method: "POST", body: JSON.stringify({ messages: [] }) });
  expect(await response.text()).toContain("Hello.");
  // Node announces a timeout in the header `Keep-Alive`.
  expect([response.headers.get("connection"), response.headers.get("keep-alive")]).toEqual(["keep-alive", null]);
});

test("disposing of a project stops the model that it serves", async () => {
  const project = createTestProject();
  const { url } = await project.serveModel([]);
  await project.dispose();
  await expect(fetch(url)).rejects.toThrow("fetch failed");
});
