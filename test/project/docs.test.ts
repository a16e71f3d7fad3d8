import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import * as api from "../../host/api/index.ts";
import { problemCodes } from "../../host/base/problems.ts";
import { commandUsage } from "../../host/commands/usage.ts";
import { buildCatalog } from "../../host/plan/profiles.ts";
import { packagedPlugins } from "../../host/workspace/packaged.ts";
import { AiJson } from "../../manifest/schema/ai-json.ts";
import { Condition } from "../../manifest/schema/condition.ts";
import { entrySchemas, hookEvents, sharedKeys } from "../../manifest/schema/entries.ts";
import { ManifestHead } from "../../manifest/schema/manifest.ts";
import { resolveRepositoryPath } from "../support/pi-versions.ts";
import { loadTestWorkspace } from "../support/workspace.ts";

const readPage = (name: string) => readFileSync(resolveRepositoryPath(`docs/${name}.md`), "utf8");
const readSection = (name: string, heading: string) =>
  readPage(name)
    .split(/^(?=#+ )/m)
    .find((text) => text.split("\n")[0].includes(heading));
const extractCodeWords = (text: string) => [...text.matchAll(/`([^` ]+)[^`]*`/g)].map(([, word]) => word);
/** Returns the first word of each code span in the first column of the tables in `text`. */
const extractFirstColumn = (text: string) =>
  [...text.matchAll(/^\| (.*?) \|/gm)].flatMap(([, cell]) => extractCodeWords(cell));
const sortUnique = (words: Iterable<string>) => [...new Set(words)].sort();

test.each([
  ["problem codes", readPage("problems"), problemCodes],
  ["commands", readPage("commands"), Object.keys(commandUsage)],
  ["keys of ai.json", readSection("configuration", "# Configuration"), Object.keys(AiJson.properties)],
  ["keys of a plugin", readSection("manifest", "The plugin"), Object.keys(ManifestHead.properties)],
  ["conditions", readSection("manifest", "Conditions"), Object.keys(Condition.properties)],
  ["hook events", readSection("hooks", "Events"), hookEvents],
  ["profiles", readPage("profiles"), [...buildCatalog(packagedPlugins).keys()]],
  ["exports of the API", readSection("api", "Functions"), Object.keys(api)],
])("the manual lists exactly the %s", (_subject, text, expected) => {
  expect(sortUnique(extractFirstColumn(text))).toEqual(sortUnique(expected));
});

test.each(Object.entries(entrySchemas))("the manual has every key of the kind %s", (kind, { properties }) => {
  const kindSpecificKeys = Object.keys(properties).filter(
    (key) => !["kind", "id", ...Object.keys(sharedKeys)].includes(key),
  );
  const section = kind === "hook" ? readSection("hooks", "Keys") : readSection("manifest", `\`${kind}\``);
  expect(extractCodeWords(section)).toEqual(expect.arrayContaining(kindSpecificKeys));
});

test("the manual's example manifest and ai.json are valid", async () => {
  const parseExample = (name: string) => JSON.parse(/```json\n(.*?)```/s.exec(readPage(name))[1]);
  const { problems, plugins } = await loadTestWorkspace({
    ".cratis/ai.json": parseExample("configuration"),
    "tools/acme/manifest.json": parseExample("manifest"),
    "tools/acme/greet.ts": "",
    "tools/acme/rules/a.md": "Text.",
    "node_modules/@acme/pi-capabilities/rules/b.md": "Text.",
  });
  expect(problems).toEqual([]);
  expect(plugins.find(({ name }) => name === "acme").capabilities).toHaveLength(4);
});

test("the table of merged skills names only skills that exist", () => {
  const skills = packagedPlugins[0].capabilities.filter(({ kind }) => kind === "skill").map(({ name }) => name);
  expect(sortUnique(extractFirstColumn(readSection("corpus", "Skills")))).toEqual(sortUnique(skills));
});

test("every link in the manual points to an existing file, and the README lists every page", () => {
  const pagePaths = readdirSync(resolveRepositoryPath("docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`);
  const readLinkTargets = (file: string) =>
    [...readFileSync(resolveRepositoryPath(file), "utf8").matchAll(/\]\((?!\w+:|#)([^)#]+)/g)].map(([, path]) =>
      join(dirname(resolveRepositoryPath(file)), path),
    );
  expect(
    ["README.md", "CHANGELOG.md", ...pagePaths].flatMap(readLinkTargets).filter((path) => !existsSync(path)),
  ).toEqual([]);
  expect(readLinkTargets("README.md")).toEqual(expect.arrayContaining(pagePaths.map(resolveRepositoryPath)));
});
