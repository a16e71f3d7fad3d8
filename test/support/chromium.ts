import which from "which";

const missing = "No Chromium: put it on PATH, or set CHROMIUM_PATH";

/** The browser that tests drive. Without one they are skipped, except in CI. */
export const chromiumPath =
  process.env.CHROMIUM_PATH ??
  ["chromium", "chromium-browser", "google-chrome", "chrome"]
    .map((name) => which.sync(name, { nothrow: true }))
    .find(Boolean);

if (!chromiumPath && process.env.CI) throw new Error(missing);
if (!chromiumPath) console.warn(`${missing}. The tests that need a browser are skipped.`);

/** Chromium reads only the last `--disable-features`, so Playwright's own list is repeated. */
const playwrightDisabledFeatures = [
  "AimEnabled",
  "AvoidCorsURLLoaderRestartOnRedirect",
  "AvoidUnnecessaryBeforeUnloadCheckSync",
  "DestroyProfileOnBrowserClose",
  "HttpsFirstBalancedModeAutoEnable",
  "HttpsUpgrades",
  "LensOverlay",
  "MediaRouter",
  "NetworkTimeServiceQuerying",
  "OptimizationHints",
  "PaintHolding",
  "PreconnectToSearch",
  "SuppressFullscreenFromUnfocusedView",
  "TcpPortRandomizationWin",
  "ThirdPartyStoragePartitioning",
];

/** Each of these starts a renderer process in every browser context, for a toolbar or a page that no test uses. */
const unusedFeatures = ["InitialWebUI", "SpareRendererForSitePerProcess", "WebUIOmniboxAimPopup", "WebUIOmniboxPopup"];

export const chromiumArgs = [`--disable-features=${[...playwrightDisabledFeatures, ...unusedFeatures]}`];
