import { chmodSync, existsSync, mkdirSync, readdirSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { call } from "@cratis/pi/testing";
import { expect, onTestFinished, test } from "vitest";
import { createPublishBody, startServer } from "../../apps/clax-server/support.ts";
import { callOnDemand } from "../../support/on-demand.ts";
import { pi1 } from "../../support/pi-versions.ts";
import { expectExited } from "../../support/processes.ts";
import { createTemporaryDirectory } from "../../support/temporary-directory.ts";
import { createFakeBinary, isClaxUnsupported, writeFixture } from "./fakes.ts";
import { createClaxProject, createEmbeddedUser, getClaxHome, pageHtml, pngBytes, startAgent } from "./support.ts";

const createExpectedOutput = (stdout: string | RegExp, code = 0) => ({
  code,
  stdout: typeof stdout === "string" ? `${stdout}\n` : expect.stringMatching(stdout),
  stderr: "",
});

test("/clax shows the server and its pages, and starts the server only for commands that need it", async () => {
  const project = createClaxProject({ files: { "cart.png": pngBytes } });
  const { pi, runSteps } = await startAgent(project);
  await pi.prompt();
  expect(await pi.command("/clax status")).toBe("Embedded Clax server: not running. It starts on first use.");
  expect(await pi.command("/clax doctor")).toMatch(/^Clax home: .*\nok {4}Embedded server, .*\nok .* not running/);
  for (const commandLine of ["", "list all", "constructor"])
    expect(await pi.command(`/clax ${commandLine}`)).toMatch(/^Usage: /);
  expect(existsSync(getClaxHome(project))).toBe(false);

  expect(await pi.command("/clax list")).toBe("There are no pages yet.");
  const [{ artifact_id: id, url }] = await runSteps(call("clax_publish", { html: pageHtml }));
  const [opened] = await runSteps(
    callOnDemand("clax_open", { url_or_id: id }),
    callOnDemand("clax_pin", { url_or_id: id }),
  );
  expect(opened).toMatchObject({ url, opened: false });
  expect(await pi.command("/clax list")).toBe(`* Launch plan  v1  ${url}`);
  const { origin } = new URL(url);
  expect(await pi.command("/clax status")).toMatch(
    new RegExp(`^Embedded Clax server at ${origin}, version \\d.*\nSession \\w{26}$`),
  );
  expect(await pi.command("/clax open nothing")).toMatch(/^invalid_id: /);

  // If no browser opens, the user gets the sign-in URL and the model does not.
  const [printedUrl, signInUrl] = (await pi.command("/clax open")).match(/http\S+/g);
  expect(printedUrl).toBe(url);
  const fetchLoginStatus = async () => (await fetch(signInUrl, { redirect: "manual" })).status;
  expect([(await fetchLoginStatus()) < 400, await fetchLoginStatus()]).toEqual([true, 410]);

  const [queue] = (await pi.command("/clax queue create Shop bugs")).split(" ");
  expect(await pi.command("/clax queue list")).toBe(`${queue}  Shop bugs`);
  const filed = await pi.command(`/clax queue file "shop bugs" Cart It's empty --clip cart.png`);
  const [report] = await runSteps(callOnDemand("clax_queue_get", { queue, report_id: filed.split(" ")[2] }));
  expect(report).toMatchObject({ report: { comments: [{ body: "It's empty" }] }, images: 1 });
  expect(await pi.command("/clax queue file other a b")).toMatch(/^"other" names no queue/);
  expect(JSON.stringify(pi.requests)).not.toContain("/login?");

  // The next use starts it again, at the same address.
  expect(await pi.command("/clax stop")).toBe("The embedded Clax server has stopped.");
  expect(await pi.command("/clax status")).toContain("not running");
  expect(await runSteps(callOnDemand("clax_list"))).toMatchObject([{ artifacts: [{ url }] }]);

  await runSteps(call("clax_publish", { html: pageHtml }));
  expect((await pi.command("/clax open")).split("\n")[0]).toBe(`${origin}/`);
});

test.skipIf(isClaxUnsupported)(
  "cratis-pi clax serves, stops, and moves pages to a Clax that is installed later",
  async () => {
    const project = createClaxProject();
    const runClax = (...commandLine) => project.cli("clax", ...commandLine);
    const user = createEmbeddedUser(project);
    expect(await runClax("serve")).toEqual(
      createExpectedOutput(/^The embedded Clax server is at http:\/\/localhost:\d+\n$/),
    );
    const { port, pid } = user.readAddress();
    const { artifact } = await user.createApi().post("/artifacts", createPublishBody({ title: "Plan" }));
    expect(await runClax("move")).toEqual(createExpectedOutput(/^no_daemon: Pages move only to a real Clax/, 1));

    if (process.platform === "linux") {
      const bin = createTemporaryDirectory();
      writeFixture(join(bin, "xdg-open"), `#!/bin/sh\necho "$1" > opened`, 0o755);
      writeFixture(project.path("xdg-open"), "#!/bin/sh\necho the project\\'s own > opened", 0o755);
      Object.assign(project.env, { CLAX_NO_OPEN: undefined, PATH: [".", bin, project.env.PATH].join(delimiter) });
      expect(await runClax("open", artifact.id)).toEqual(
        createExpectedOutput(`Opened http://localhost:${port}/a/${artifact.id}`),
      );
      expect(project.read("opened")).toContain(`http://localhost:${port}/login?code=`);
    }

    expect(await runClax("stop")).toEqual(createExpectedOutput("The embedded Clax server has stopped."));
    await expectExited(pid);
    project.env.CLAX_BIN = project.path("missing");
    expect(await runClax("doctor")).toEqual(
      createExpectedOutput(/\nFAIL {2}CLAX_BIN names .*missing, which is not a usable Clax/, 1),
    );

    // A second embedded server acts as the daemon.
    const target = await startServer();
    onTestFinished(target.remove);
    const address = { port: target.port, pid: target.pid, token: target.token, bind: "127.0.0.1" };
    project.env.CLAX_BIN = createFakeBinary({ address }).path;
    expect(await runClax("status")).toEqual(
      createExpectedOutput(/^Clax daemon: not running.*\n1 page remains in .* clax move\n$/),
    );
    expect(await runClax("move")).toEqual(
      createExpectedOutput(/^Plan \(.*\): copied 1 version\(s\), 0 document\(s\) and 0 comment\(s\)\n/),
    );
    expect(await runClax("list")).toEqual(
      createExpectedOutput(new RegExp(`^Plan  v1  http://localhost:${target.port}/a/\\w{12}\n$`)),
    );

    expect(await runClax("status")).toEqual(
      createExpectedOutput(/^Clax daemon at .*\nEmbedded Clax server at .*, not in use\n1 page/),
    );

    project.write({ ".cratis/ai.json": { capabilities: { clax: { server: "embedded" } } } });
    expect(await runClax("list")).toEqual(createExpectedOutput(`Plan  v1  http://localhost:${port}/a/${artifact.id}`));
  },
);

test.skipIf(isClaxUnsupported)(
  "in a read-only home, a call returns an error with the fix, and Pi continues",
  async () => {
    const home = join(createTemporaryDirectory(), "clax");
    mkdirSync(home, { mode: 0o555 });
    chmodSync(dirname(home), 0o555);
    onTestFinished(() => chmodSync(dirname(home), 0o700));
    // File permissions apply to root only after it drops CAP_DAC_OVERRIDE.
    const commandPrefix = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override"] : [];
    const piVersion = { ...pi1, options: { ...pi1.options, pi: [...commandPrefix, ...pi1.options.pi] } };
    const { pi, runSteps } = await startAgent(createClaxProject({ piVersion, env: { CLAX_HOME: home } }));
    const [{ error }] = await runSteps(call("clax_publish", { html: pageHtml }));
    expect(error).toMatchObject({
      code: "daemon_unreachable",
      message: `${home}/embedded cannot be written (EACCES). Make it writable, or set CLAX_HOME to a writable directory.`,
    });
    expect(await pi.command("/clax doctor")).toContain(`FAIL  ${home}/embedded cannot be written`);
    expect([await pi.close(), pi.stderr, readdirSync(home)]).toEqual([0, "", []]);
  },
);
