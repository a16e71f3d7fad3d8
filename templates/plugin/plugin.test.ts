import assert from "node:assert/strict";
import { test } from "node:test";
import { call, runPlugin } from "@cratis/pi/testing";

const plugin = new URL(".", import.meta.url);

test("runs the greet tool, blocks writes to vendor/ and adds the rule", async () => {
  const { results, requests } = await runPlugin(plugin, {
    script: [call("__prefix___greet", { who: "world" }), call("write", { path: "vendor/lib.js", content: "" })],
  });

  assert.equal(results[0]?.text, "Hello, world!");
  assert.match(results[1]?.text ?? "", /is vendored/);
  assert.match(requests[0]?.system ?? "", /Answer briefly/);
});
