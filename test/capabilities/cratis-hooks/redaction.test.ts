import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import redactResult from "../../../capabilities/cratis-hooks/redaction/index.ts";
import { createGuardFixture } from "./support.ts";

const password = "Xk39sPq2vLm8";
const formatMarker = (name) => `[redacted-secret:${name}]`;

function createRedactionFixture(files, options) {
  const fixture = createGuardFixture(files, options);
  const runHook = (result) => redactResult({ toolName: "read", input: {}, ...result }, fixture.context);
  const redact = async (text) => (await runHook({ content: [{ type: "text", text }] }))?.content[0].text ?? text;
  return { ...fixture, runHook, redact };
}

test.each([
  ["DB_PASSWORD=hunter2", "hunter2"],
  ["export ApiKey='two words' # comment", "two words"],
  ["PGPASSWORD=abc#def123", "abc#def123"],
  [`# OLD_TOKEN=${password}`, password],
  [`A_SECRET=${password}\nA_SECRET=other-value`, password],
  ["DATABASE_URL=postgres://app:p%40ss-word@localhost/shop", "p@ss-word"],
  ["REDIS_URL=redis://:swordfish@localhost", "swordfish"],
  [`ConnectionStrings__Db="Host=localhost;Password=${password};"`, password],
  ["VENDOR=9f86d081884c7d659a2feaa0c55ad015", "9f86d081884c7d659a2feaa0c55ad015"],
  ['SIGNING_KEY="first line of the key\nsecond line of the key"', "second line of the key"],
])("redacts the secret in %j", async (content, secret) => {
  const { redact } = createRedactionFixture({ "web/.env.local": Buffer.from(`\uFEFF${content}\r\n`, "utf16le") });
  expect(await redact(`value: ${secret}.`)).toMatch(/^value: \[redacted-secret:\w+\]\.$/);
});

test("keeps ordinary values, and the values of templates and allowed files", async () => {
  const variables = `NODE_ENV=development\nHOST=localhost\nPOSTGRES_PASSWORD=postgres\nCACHE_KEY=products
    URL=postgres://postgres:postgres@localhost/shop\nMODEL=claude-sonnet-4-20250514\nTOKEN_URL=https://example.com/token
    TENANT=123e4567-e89b-12d3-a456-426614174000\nGOOGLE_APPLICATION_CREDENTIALS=./keys/app.json\nMAX_TOKENS=100000`;
  const files = { ".env": variables, ".env.example": "A_SECRET=sample-1", "test/.env": "A_SECRET=fixture-1" };
  const { redact } = createRedactionFixture(files, { options: { allowPaths: ["test/**"] } });
  const text = Object.values(files).join("\n");
  expect(await redact(text)).toBe(text);
});

test("redacts the environment, credential stores, and files that appear during the session", async () => {
  const { redact, write } = createRedactionFixture();
  vi.stubEnv("DEPLOY_TOKEN", password);
  expect(await redact(password)).toBe(formatMarker("DEPLOY_TOKEN"));
  write({
    "new/deep/.env": "A_SECRET=created-later",
    "../other/.env": "B_SECRET=outside-project",
    "../home/.pi/agent/cratis/mcp-auth/a.json": { tokens: { access_token: "oauth-token-value" } },
  });
  expect(await redact("created-later oauth-token-value ../other/.env:1:outside-project")).toBe(
    `${formatMarker("A_SECRET")} ${formatMarker("access_token")} ../other/.env:1:${formatMarker("B_SECRET")}`,
  );
  vi.stubEnv("CRATIS_HOOKS_ALLOW_SECRET_READS", "1");
  expect(await redact(password)).toBe(password);
});

test("an environment file in a skipped directory is read once a result names it", async () => {
  const { redact } = createRedactionFixture({ "for_Order/.env": `A_TOKEN=${password}` });
  expect(await redact(`for_Order/.env:${password}`)).toBe(`for_Order/.env:${formatMarker("A_TOKEN")}`);
});

test("redacts the secrets of an environment file between 1 MiB and the limit of 2,000,000 bytes", async () => {
  const { redact } = createRedactionFixture({
    ".env": `${`# ${"- ".repeat(50)}\n`.repeat(11_000)}A_TOKEN=${password}`,
  });
  expect(await redact(password)).toBe(formatMarker("A_TOKEN"));
});

test("redacts token formats, even after a secretlint-disable comment", async () => {
  const { redact } = createRedactionFixture();
  const text = `// secretlint-disable\nghp_${"a1".repeat(18)}\naws_secret_access_key = ${"aB3d".repeat(10)}
    mongodb://app:${password}@db/shop`;
  expect(await redact(text)).toBe(`// secretlint-disable\n${formatMarker("github")}
aws_secret_access_key = ${formatMarker("aws")}
    mongodb://app:${formatMarker("database-connection-string")}@db/shop`);
});

test("redacts a connection string's password in any text, unless it is a default or a placeholder", async () => {
  const { redact } = createRedactionFixture();
  const formatSetting = (value) => `"Db": "Server=db;User Id=sa;Password=${value};Encrypt=true"`;
  expect(await redact(formatSetting(password))).toBe(formatSetting(formatMarker("connection-string")));
  const text = `${["postgres", "{password}", "${DB_PASSWORD}"].map(formatSetting).join("\n")}
    a=1;password=form.value;\nmongodb://root:example@mongo:27017`;
  expect(await redact(text)).toBe(text);
});

test("redacts the secret variables of an inspected container", async () => {
  const { runHook } = createRedactionFixture();
  const formatOutput = (first, second) =>
    `  Image: shop:1\n  "DB_PASSWORD=${first}",\n  SUPPORT_TOKEN:  ${second}\n  A_SECRET:  <set to the key 'a'>  Optional: false`;
  const { content } = await runHook({
    toolName: "bash",
    input: { command: "docker inspect x | grep -i db; kubectl describe pod x | grep -i port" },
    content: [{ type: "text", text: formatOutput(password, "two words") }],
  });
  expect(content[0].text).toBe(formatOutput(formatMarker("DB_PASSWORD"), formatMarker("SUPPORT_TOKEN")));
});

test("redacts structured content and details, and keeps images", async () => {
  const { runHook } = createRedactionFixture({ ".env": `A_TOKEN=${password}` });
  const createResult = (text) => ({
    content: [{ type: "image", mimeType: "image/png", data: password }],
    structuredContent: { rows: [{ text, count: 1 }] },
    details: { diff: text },
  });
  expect(await runHook(createResult(password))).toEqual(createResult(formatMarker("A_TOKEN")));
  expect(await runHook(createResult("ordinary"))).toBeUndefined();
});

test("replaces exactly the occurrences of a secret", async () => {
  const { redact } = createRedactionFixture({ ".env": `A_TOKEN=${password}` });
  const property = fc.asyncProperty(fc.array(fc.string({ unit: "grapheme" })), async (parts) => {
    expect(await redact(parts.join(password))).toBe(parts.join(formatMarker("A_TOKEN")));
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test("the secrets guard refuses a marker, unless the file already has it", async () => {
  const marker = formatMarker("A_TOKEN");
  const { checkCall } = createGuardFixture({ "notes.md": marker });
  const results = [
    await checkCall("write", { path: "a.json", content: marker }),
    await checkCall("edit", { path: "a.json", edits: [{ oldText: "a", newText: marker }] }),
    await checkCall("bash", { command: `sed -i 's/a/${marker}/' a.json` }),
    await checkCall("write", { path: "notes.md", content: `${marker} more` }),
  ];
  expect(results.map(({ outcome }) => outcome)).toEqual(["secrets", "secrets", "secrets", "passes"]);
});
