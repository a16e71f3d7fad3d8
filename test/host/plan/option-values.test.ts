import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { expandOptions } from "../../../host/base/options.ts";
import { createTestProject } from "../../support/project.ts";
import { loadTestWorkspace } from "../../support/workspace.ts";

const properties = {
  token: { type: "string", writeOnly: true },
  url: { type: "string", pattern: "^https://" },
  price: { type: "string", default: "$$5" },
};
const manifest = {
  name: "acme",
  options: { type: "object", properties },
  capabilities: [{ kind: "tool", id: "call", name: "acme_call", description: "Calls.", module: "call.ts" }],
};

test("an option's variable needs consent, is read at first use, and is shown nowhere, like a writeOnly value", async () => {
  const project = createTestProject({
    ".cratis/ai.json": { capabilities: { acme: { token: "secret-token", url: "${ACME_URL}/v1" } } },
  });
  project.write({ "manifest.json": manifest, "call.ts": "" }, join(project.agentDir, "cratis/capabilities/acme"));
  const { runCommand, getCapability, problems } = await loadTestWorkspace(project);
  vi.stubEnv("ACME_URL", "https://secret-host");
  expect([problems, getCapability("acme/call").options]).toEqual([[], { price: "$$5" }]);

  const outputs = [];
  for (const args of [["trust"], ["explain", "acme"], ["status", "--json"]])
    outputs.push((await runCommand(...args)).text);
  expect(outputs[0]).toContain("reads from your environment: ACME_URL");
  expect(outputs[1]).toContain('{"token":"(hidden)","url":"${ACME_URL}/v1","price":"$$5"}');
  const files = readdirSync(project.agentDir, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const contents = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "utf8"));
  expect([...outputs, ...contents].join()).not.toMatch(/secret-(token|host)/);

  const planned = (await loadTestWorkspace(project)).getCapability("acme/call");
  const options = expandOptions(planned.capability, planned.options);
  expect({ ...options }).toEqual({ token: "secret-token", url: "https://secret-host/v1", price: "$5" });
  vi.stubEnv("ACME_URL", "ftp://secret-host");
  expect(() => options.url).toThrow(/^(?!.*secret-host).*the option "url" of acme is invalid.*ACME_URL/);
  vi.stubEnv("ACME_URL", undefined);
  expect(() => options.url).toThrow("The environment variable ACME_URL is not set");
});
