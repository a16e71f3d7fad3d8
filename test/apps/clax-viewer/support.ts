import { readFileSync } from "node:fs";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, beforeEach, onTestFinished, vi } from "vitest";
import which from "which";
import { startEmbedded, stopEmbedded } from "../../../capabilities/clax/discovery/embedded.ts";
import { chromiumArgs, chromiumPath } from "../../support/chromium.ts";
import { createHome, createHttpClient, createPublishBody, removeHome } from "../clax-server/support.ts";

export const launchPlan = readFileSync(new URL("launch-plan.html", import.meta.url), "utf8");
export const isFirefox = process.env.MODE === "firefox";

/** Runs the real server in a temporary home for this test file, and sends requests as Pi's client does. */
export function useServer() {
  let home: string;
  let server: Awaited<ReturnType<typeof startEmbedded>>;

  async function startServer(port = 0) {
    vi.stubEnv("CRATIS_PI_CLAX_PORT", String(port));
    server = await startEmbedded(home);
  }
  beforeAll(async () => {
    home = await createHome();
    await startServer();
  });
  afterAll(() => removeHome(home));

  async function requestApi(method: string, path: string, body?: object, headers = {}) {
    const api = createHttpClient(server.port, { authorization: `Bearer ${server.token}`, ...headers }, "");
    const response = await api[method.toLowerCase()](path, body);
    if (response.error) throw new Error(`${method} ${path}: ${response.error.message}`);
    return response;
  }

  function createPublisher(send: typeof requestApi) {
    return async (html: string, { id, ...fields }: Record<string, unknown> = {}) => {
      const path = id ? `/api/artifacts/${id}/versions` : "/api/artifacts";
      return (await send("POST", path, createPublishBody({ html, ...fields }))).artifact.id as string;
    };
  }

  /** Registers a Pi session that ends with the test. */
  async function registerAgent(name = "pi") {
    const registration = {
      harness: "pi",
      harness_session_id: crypto.randomUUID(),
      cwd: home,
      pid: process.pid,
      parent_pid: process.ppid,
    };
    const { session } = await requestApi("POST", "/api/sessions", registration);
    const sessionPath = `/api/sessions/${session.id}`;
    const send: typeof requestApi = (method, path, body) =>
      requestApi(method, path.startsWith("/api") ? path : sessionPath + path, body, {
        "x-clax-session": session.id,
        "x-clax-channel": "agent",
      });
    await send("PATCH", "", { name });
    onTestFinished(() => send("PATCH", "", { ended: true }));
    const waitForFeedback = async (waitSeconds = 30) => (await send("GET", `/feedback?wait=${waitSeconds}`)).feedback;
    return { requestApi: send, publish: createPublisher(send), waitForFeedback };
  }

  /** Sends a GET with exactly the given `host`, `path` and `headers`, and no token. */
  async function getRaw(host: string, path: string, headers = {}) {
    const response = await createHttpClient(server.port, { host: `${host}:${server.port}`, ...headers }, "").get(path);
    return { ...response, body: response.bytes.toString() };
  }

  return {
    requestApi,
    registerAgent,
    getRaw,
    publish: createPublisher(requestApi),
    getOrigin: (host = "localhost") => `http://${host}:${server.port}`,
    createLoginPath: async (next: string) => (await requestApi("POST", "/api/browser-login", { next })).path as string,
    listThreads: async (id: string) =>
      (await requestApi("GET", `/api/artifacts/${id}/threads?include_resolved=true`)).threads,
    stop: () => stopEmbedded(home),
    restart: () => startServer(server.port),
  };
}

/** Playwright's fresh profile already disables updates, telemetry, Safe Browsing and connectivity checks. */
const firefoxUserPrefs = {
  // Synthesized pointer events do not reach a frame in another process.
  "fission.webContentIsolationStrategy": 0,
  "network.captive-portal-service.enabled": false,
  "network.dns.disablePrefetch": true,
  "network.trr.mode": 5,
  "dom.push.connection.enabled": false,
  "app.normandy.enabled": false,
  "browser.region.network.url": "",
  "media.gmp-manager.updateEnabled": false,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
};

/** Runs Chromium for this test file, or Firefox under `npm run test:firefox`. `openViewer` opens `path` in a new, signed-in browser context. */
export function useBrowser(server: ReturnType<typeof useServer>) {
  let browser: Awaited<ReturnType<typeof chromium.launch>>;

  beforeAll(async () => {
    if (isFirefox) {
      const executablePath = process.env.FIREFOX_PATH ?? which.sync("firefox");
      // Playwright 1.65 and later require emulation.setMediaFeaturesOverride, which Firefox 157 does not have.
      const { firefox } = await import("playwright-core-firefox");
      // This channel drives a stock Firefox through WebDriver BiDi.
      browser = await firefox.launch({ channel: "moz-firefox", executablePath, firefoxUserPrefs });
    } else if (chromiumPath) browser = await chromium.launch({ executablePath: chromiumPath, args: chromiumArgs });
  });
  beforeEach(({ skip }) => skip(!browser));
  afterAll(() => browser?.close());

  async function openTab(options: Parameters<typeof browser.newContext>[0] = {}) {
    const context = await browser.newContext(options);
    onTestFinished(() => context.close());
    return context.newPage();
  }

  async function openViewer(path: string, options?: Parameters<typeof openTab>[0]) {
    const tab = await openTab(options);
    await tab.goto(server.getOrigin() + (await server.createLoginPath(path)), { waitUntil: "commit" });
    await tab.waitForURL(server.getOrigin() + path);
    const getButton = (name: string) => tab.getByRole("button", { name, exact: true });
    const page = tab.frameLocator("iframe");
    /** The viewer sends the theme once the page's bridge has reported that it handles selections and picks. */
    const waitForBridge = () => page.locator("html[data-theme]").waitFor();
    /** A clip arrives after its form or thread and moves the buttons below it, so an earlier click can miss. */
    const waitForClip = () => tab.getByAltText("Clip").evaluate((image) => image.decode());
    const waitForDialogToClose = () => tab.locator("dialog").waitFor({ state: "detached" });
    return { tab, page, getButton, waitForBridge, waitForClip, waitForDialogToClose };
  }

  return { openTab, openViewer };
}
