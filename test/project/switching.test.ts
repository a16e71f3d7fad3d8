import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createTestProject, resolveRepositoryPath } from "../support/project.ts";
import { loadTestWorkspace } from "../support/workspace.ts";

const pageText = readFileSync(resolveRepositoryPath("docs/switching.md"), "utf8");
const settings = [...pageText.matchAll(/`("(?:cratis|clax|subagent)[\w/-]*": [^`]+)`( †)?/g)];

/** Maps each setting on the page to a capability id and that capability's expected planned state. */
const expectedEffects = {
  '"cratis/review-pr": true': ["cratis/review-pr", { active: true }],
  '"cratis-mcp": false': ["cratis-mcp/screenplay", { active: false }],
  '"cratis-mcp": { "exposure": "direct" }': ["cratis-mcp/screenplay", { active: true, exposure: "direct" }],
  '"cratis-hooks/consent-guard": false': ["cratis-hooks/consent-guard", { active: false }],
  '"subagent/subagent": { "timeoutSeconds": 86400, "maxDepth": 8 }': [
    "subagent/subagent",
    { options: { timeoutSeconds: 86400, maxDepth: 8 } },
  ],
  '"clax": true': ["clax/publish", { active: true }],
  '"clax": { "server": "clax" }': ["clax/publish", { active: true, options: { server: "clax" } }],
  '"clax": { "exposure": "direct" }': ["clax/db-get", { active: true, exposure: "direct" }],
};

test("the switching page shows exactly the settings that this file tests", () => {
  expect(settings.map(([, setting]) => setting)).toEqual(Object.keys(expectedEffects));
});

test.each(settings.map(([, setting, consentMarker]) => [setting, Boolean(consentMarker)]))(
  "%s has the effect that the switching page describes",
  async (setting, needsConsent) => {
    const [id, expectedState] = expectedEffects[setting];
    const project = createTestProject();
    const loadWithCapabilities = (capabilities) => {
      project.write({ ".cratis/ai.json": { profiles: ["cratis/screenplay"], capabilities } });
      return loadTestWorkspace(project);
    };
    const capabilities = JSON.parse(`{${setting}}`);
    if (capabilities.clax instanceof Object) capabilities.clax.enabled = true;
    expect((await loadWithCapabilities({})).getCapability(id)).not.toMatchObject(expectedState);

    const { plan, runCommand, problemLocations } = await loadWithCapabilities(capabilities);
    expect(problemLocations).toEqual([]);
    expect(plan.consent.length > 0).toBe(needsConsent);
    await runCommand("trust");

    expect((await loadTestWorkspace(project)).getCapability(id)).toMatchObject(expectedState);
  },
);
