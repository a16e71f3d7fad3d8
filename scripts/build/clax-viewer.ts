import { readFileSync } from "node:fs";
import type { Plugin, RolldownOptions } from "rolldown";

const sourceDirectory = "apps/clax-viewer";
const output = { dir: "dist/viewer", minify: true };
const stylesheets = ["base", "controls", "labels", "gallery", "screens", "conversations", "versions"];

const readSource = (path: string): string => readFileSync(`${sourceDirectory}/${path}`, "utf8");

const staticFilesPlugin: Plugin = {
  name: "viewer-static-files",
  buildStart() {
    const files = {
      "index.html": readSource("index.html"),
      "icon.svg": readSource("icon.svg"),
      "viewer.css": stylesheets.map((name) => readSource(`styles/${name}.css`)).join("\n"),
    };
    for (const [fileName, text] of Object.entries(files)) this.emitFile({ type: "asset", fileName, source: text });
  },
};

export default [
  {
    input: { viewer: `${sourceDirectory}/main.tsx` },
    tsconfig: `${sourceDirectory}/tsconfig.json`,
    platform: "browser",
    plugins: [staticFilesPlugin],
    output,
  },
  // A classic script, so that `window.clax` exists before the page's own scripts run.
  {
    input: { bridge: `${sourceDirectory}/bridge/index.ts` },
    platform: "browser",
    output: { ...output, format: "iife" },
  },
] satisfies RolldownOptions[];
