import { join } from "node:path";
import { call } from "@cratis/pi/testing";
import { expect, test } from "vitest";
import { createPluginFiles, describeOnPiVersions, pi1 } from "../../support/project.ts";

const secret = "s3cr3t-9fK2mQ7xW4pL8vB1";

const capabilities = [
  { kind: "hook", id: "frozen", event: "tool_call", match: { paths: ["frozen/**"] }, message: "Frozen." },
  { kind: "hook", id: "broken", event: "tool_result", match: { tools: ["echo"] }, module: "broken.ts" },
  {
    kind: "hook",
    id: "claude",
    event: "tool_call",
    protocol: "claude-code",
    command: "exit 0",
    claude: { matcher: "Bash" },
  },
  { kind: "tool", id: "echo", name: "echo", description: "Echoes", module: "echo.ts", exposure: "on-demand" },
  { kind: "prompt", file: "review.md" },
];

describeOnPiVersions("diagnosis", (createProject, piVersion) => {
  test("stats and the debug log report each capability, and packaged hooks reach a script's result", async () => {
    const project = createProject({
      ".cratis/ai.json": { profiles: ["cratis/specifications/dotnet"], languages: ["csharp"] },
      "notes.txt": `The token is ${secret}.`,
      ...createPluginFiles("acme", capabilities, {
        "broken.ts": `export default () => { throw new Error(process.env.ACME_TOKEN) }`,
        "review.md": "Review it.",
        "echo.ts": 'export default () => "12345"',
      }),
    });
    await project.cli("trust");
    const write = { path: "Source/for_A/when_b.cs", content: "builder.AutoMap();" };
    const code = `await tools.write(${JSON.stringify(write)}); return await tools.read({ path: "notes.txt" })`;
    const pi = await project.start({
      env: { CRATIS_DEBUG: "1", ACME_TOKEN: secret },
      args: piVersion === pi1 ? ["--tools", "read,write,bash,cratis_tools,codemode"] : [],
      script: [
        call("write", { path: "frozen/a.txt", content: secret }),
        call("bash", { command: `echo ./${secret} > /dev/null` }),
        call("cratis_tools", { call: "echo" }),
        piVersion === pi1 ? call("codemode", { code }) : [call("write", write), call("read", { path: "notes.txt" })],
      ],
    });
    await pi.prompt("/acme:review");

    const texts = pi.requests.at(-1).messages.flatMap(({ role, text }) => (role === "tool" ? text : []));
    const lastResults = texts.slice(3).join("\n");
    expect(texts).toHaveLength(piVersion === pi1 ? 4 : 5);
    for (const text of [
      '<rule id="cratis-path-guidance/csharp">',
      "`cratis-specifications-csharp`",
      "when_b.cs:1",
      "The token is ",
    ])
      expect(lastResults).toContain(text);
    expect(lastResults).not.toContain(secret);

    const report = JSON.parse(await pi.command("/cratis stats --json"));
    const rows = Object.fromEntries(report.capabilities.map((row) => [row.id, row]));
    const [ruleText] = /<rule id="cratis-path-guidance\/csharp">[\s\S]*?<\/rule>/.exec(lastResults);
    expect(report.requestCount).toBe(pi.requests.length);
    expect(rows).toMatchObject({
      "acme/frozen": { calls: 1, blocks: 1, failures: 0, chars: texts[0].length },
      "acme/broken": { calls: 1, blocks: 0, failures: 1, chars: 0 },
      "acme/claude": { calls: 1, blocks: 0, failures: 0 },
      "acme/review": { calls: 1, chars: "Review it.".length },
      "acme/echo": { calls: 1, failures: 0, chars: 5 },
      "cratis-path-guidance/csharp": { calls: 1, chars: ruleText.length },
      "cratis/cratis-specifications-csharp": { calls: 1 },
    });
    expect(rows["acme/claude"].timeMs).toBeGreaterThan(0);
    expect(rows["cratis-path-guidance/deliver"].chars).toBeLessThan(ruleText.length);
    expect(await pi.command("/cratis stats")).toMatch(/^ +1 +1 +0 +\d+ +\d+ {2}acme\/frozen$/m);

    const log = project.read(join(project.agentDir, "cratis/debug.log"));
    expect(log).toMatch(/acme\/frozen: tool_call write \S+a\.txt: blocked\n/);
    expect(log).toContain('acme/frozen: tool_call bash: does not match "paths": ["frozen/**"]');
    expect(log).toContain("acme/claude: tool_call bash: matches");
    expect(log).toContain("cratis-path-guidance/csharp: delivered by cratis-path-guidance/deliver");
    expect(log).not.toContain(secret);
    expect(pi.stderr).not.toContain("does not match");
  });
});
