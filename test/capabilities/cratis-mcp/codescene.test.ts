import { expect, onTestFinished, test, vi } from "vitest";
import codescene from "../../../capabilities/cratis-mcp/codescene.ts";

test("only CodeScene's own program receives its token", () => {
  vi.stubEnv("CS_ACCESS_TOKEN", "token");
  onTestFinished(() => vi.unstubAllEnvs());
  const getToken = (command) => codescene.beforeStart({ command, env: {} }).env.CS_ACCESS_TOKEN;

  expect([getToken("cs-mcp"), getToken("other")]).toEqual(["token", undefined]);
});
