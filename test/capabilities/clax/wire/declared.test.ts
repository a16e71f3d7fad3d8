import { chmodSync } from "node:fs";
import { delimiter } from "node:path";
import { expect, test } from "vitest";
import { describeOnPiVersions } from "../../../support/project.ts";
import { parameters } from "./arguments.ts";
import { countClaxChars } from "./budget.ts";
import { artifactId, artifactIdentity, artifactRoute, baseUrl, type Case, expectRequest, page } from "./case.ts";
import { createSignInExchange, createSignInPollExchange, createSignInState, requestId } from "./cases/questions.ts";
import {
  createHistory,
  createRemoteResolution,
  remote,
  remoteArtifactId,
  remoteArtifactRoute,
  remoteUrl,
} from "./records.ts";
import { runCases, verifyCase } from "./run-cases.ts";

const expectLoginRequest = (next: string) => expectRequest("POST /api/browser-login", { next });
const link = { path: "/login?code=once&next=here", url: "http://elsewhere.example/login", expires_in: 120 };
const createOpenCase = (title: string, loginExchange: Case["poll"]): Case => ({
  title,
  tool: "clax_open",
  args: page,
  wire: [expectRequest(`GET ${artifactRoute}`).respondWith(createHistory(1)), loginExchange],
  result: { url: artifactIdentity.url, opened: true },
});

/** Each case, with the URL that it opens in the browser. */
const openings: [Case, string][] = [
  [
    createOpenCase("signs the browser in", expectLoginRequest(`/a/${artifactId}`).respondWith(link, 201)),
    baseUrl + link.path,
  ],
  [
    createOpenCase(
      "ignores a sign-in response with an unexpected path",
      expectLoginRequest(`/a/${artifactId}`).respondWith({ path: "/other" }, 201),
    ),
    artifactIdentity.url,
  ],
  [
    createOpenCase(
      "opens the plain URL if the sign-in request fails",
      expectLoginRequest(`/a/${artifactId}`).failWith(404, "not_found"),
    ),
    artifactIdentity.url,
  ],
  [
    {
      title: "opens another Clax's own URL",
      tool: "clax_open",
      args: { url_or_id: remoteUrl },
      wire: [
        createRemoteResolution(),
        expectRequest(`GET ${remoteArtifactRoute}`).respondWith(createHistory(1, remoteArtifactId)),
      ],
      result: { url: remoteUrl, opened: true, remote },
    },
    remoteUrl,
  ],
  [
    {
      title: "opens the inbox entry of its request",
      tool: "clax_connect_instance",
      args: { url_or_origin: remote.origin },
      wire: [
        createSignInExchange({ url: remote.origin }),
        expectLoginRequest(`/inbox?remote_request=${requestId}`).respondWith(link, 201),
        createSignInPollExchange(50, "dismissed", 2),
      ],
      result: createSignInState("dismissed", 2, { opened: true }),
    },
    baseUrl + link.path,
  ],
];

// On Windows, a script on PATH cannot replace the opener.
const supportedOpenings = process.platform === "win32" ? [] : openings;
const openers = {
  "bin/xdg-open": '#!/bin/sh\necho "$1" >> opened\n',
  "bin/osascript": `#!/bin/sh\ncut -d '"' -f 2 >> opened\n`,
};

describeOnPiVersions("with every Clax tool direct", (project) => {
  test("all 43 have Clax's arguments and keep their budget, and a browser is opened", async () => {
    const shop = project({
      ".cratis/ai.json": { capabilities: { clax: { exposure: "direct" } } },
      opened: "",
      ...openers,
    });
    for (const opener of Object.keys(openers)) chmodSync(shop.path(opener), 0o755);
    Object.assign(shop.env, { CLAX_NO_OPEN: undefined, PATH: shop.path("bin") + delimiter + shop.env.PATH });
    const session = await runCases(
      shop,
      supportedOpenings.map(([testCase]) => testCase),
    );

    const [request] = session.pi.requests;
    const declared = request.tools.filter(({ name }) => name.startsWith("clax_"));
    expect(Object.fromEntries(declared.map((tool) => [tool.name, tool.parameters]))).toEqual(parameters);
    expect(countClaxChars(request)).toBeLessThanOrEqual(21_000);
    expect(session.pi.stderr).toBe("");

    for (const [index, [testCase]] of supportedOpenings.entries()) verifyCase(testCase, session.caseResults[index]);
    expect(shop.read("opened").replaceAll(`:${session.port}`, ":PORT")).toBe(
      supportedOpenings.map(([, url]) => `${url}\n`).join(""),
    );
  });
});
