import { mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { JobDirectory } from "../../../capabilities/subagent/child/job-directory.ts";
import { Transcript } from "../../../host/kinds/hook/claude/transcript.ts";
import { createTemporaryDirectory } from "../../support/temporary-directory.ts";

test("writing output deletes the output and the abandoned directories that are older than seven days, and nothing else", async () => {
  const directory = createTemporaryDirectory();
  for (const name of ["TMPDIR", "TEMP"]) vi.stubEnv(name, directory);
  onTestFinished(() => void vi.unstubAllEnvs());
  const expired = [
    "cratis-output-old",
    "cratis-transcript-a",
    "cratis-transcripts-a",
    "cratis-answer-a",
    "cratis-subagent-a",
  ];
  for (const name of [...expired, "cratis-output-recent", "other"]) {
    const ageDays = name === "cratis-output-recent" ? 6 : 8;
    const time = new Date(Date.now() - ageDays * 86_400_000);
    if (name.endsWith("-a")) mkdirSync(join(directory, name, "nested"), { recursive: true });
    else writeFileSync(join(directory, name), "");
    utimesSync(join(directory, name), time, time);
  }

  // Only the first call after the import deletes files.
  vi.resetModules();
  const { writeTemporaryFile } = await import("../../../host/base/size-limit.ts");
  const file = await writeTemporaryFile("Text.", "txt");

  await expect
    .poll(() => new Set(readdirSync(directory)))
    .toEqual(new Set([basename(file), "cratis-output-recent", "other"]));
  expect(basename(new JobDirectory().path)).toMatch(/^cratis-output-/);
});

test("a hook's transcript is written again, whole, after its directory has expired", () => {
  const branch = [{ id: "a", type: "message", message: { role: "user", content: "First." } }];
  const context = { sessionManager: { getSessionId: () => "s", getBranch: () => branch } };
  const transcript = new Transcript();
  onTestFinished(() => transcript.remove());
  const directory = dirname(transcript.update(context, []));
  expect(basename(directory)).toMatch(/^cratis-output-/);

  rmSync(directory, { recursive: true });

  expect(readFileSync(transcript.update(context, []), "utf8")).toContain("First.");
});
