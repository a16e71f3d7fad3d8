import type { RolldownOptions } from "rolldown";

/** The embedded Clax server runs as a separate process, so its bundle shares no chunk with the code that Pi loads. */
export default {
  input: "apps/clax-server/main.ts",
  platform: "node",
  output: { file: "dist/clax-server.js", format: "esm", codeSplitting: false },
} satisfies RolldownOptions;
