import { join } from "node:path";
import { parseArgs } from "node:util";
import initDefaults from "../../manifest/init-defaults.json" with { type: "json" };
import type { JsonEdit } from "../base/json-edit.ts";
import { resolvePackagePath } from "../base/package-root.ts";
import { suggestCorrection } from "../base/suggest.ts";
import type { Config } from "../config/config.ts";
import { createEnabledEdit, editAiJson, editPluginList, schemaVersionEdit } from "../config/edit.ts";
import { aiJsonPath } from "../config/locations.ts";
import { buildCatalog } from "../plan/profiles.ts";
import { detectProfiles } from "./detect-profiles.ts";
import { detectProjectFiles, findOlderCorpus } from "./detect-project-files.ts";
import { editorDirectory, writeEditorFiles } from "./editor-files.ts";
import type { CommandEnvironment, HostCommand } from "./environment.ts";

const optOutOptions = Object.fromEntries(
  initDefaults.enabledPlugins.map((plugin) => [`no-${plugin}`, { type: "boolean" as const }]),
);

/** `add`, `enable` and `disable` may have written the `profiles` of a project in which `init` has never run. */
function formatDetectedProfiles({ projectRoot, profiles }: Config, { formatCommand }: CommandEnvironment): string[] {
  const detected = detectProfiles(projectRoot).profiles.map(({ id }) => id);
  if (new Set(detected).symmetricDifference(new Set(profiles.map(({ text }) => text))).size === 0) return [];
  const command = formatCommand(`init ${detected.map((id) => `--profile ${id}`).join(" ")}`);
  return [`The listed profiles were kept. To replace them with those detected from the files, run: ${command}`];
}

/** Adds the missing keys to `ai.json`. Changes an existing value only if `args` specify it. */
export const runInit: HostCommand = async (args, environment) => {
  const { values } = parseArgs({
    args,
    options: { ...optOutOptions, profile: { type: "string", multiple: true }, "project-files": { type: "boolean" } },
  });
  const { config, plugins } = await environment.loadWorkspace();
  const file = join(config.projectRoot, aiJsonPath);
  const catalog = buildCatalog(plugins);
  for (const id of values.profile ?? []) {
    if (catalog.has(id.toLowerCase())) continue;
    throw new Error(
      `--profile "${id}" is not a known profile. ${suggestCorrection(id, catalog.keys(), `${resolvePackagePath("docs/profiles.md")} lists them.`)}`,
    );
  }

  const edits: JsonEdit[] = [];
  const profileReasons: string[] = [];
  if (!config.hasAiJson) {
    edits.push([["$schema"], `./${editorDirectory}/ai.schema.json`], schemaVersionEdit);
  }
  if (config.profiles.length === 0) {
    const { profiles, languages } = detectProfiles(config.projectRoot);
    edits.push([["profiles"], values.profile ?? profiles.map(({ id }) => id)]);
    if (!values.profile) profileReasons.push(...profiles.map(({ id, reason }) => `  ${id}: ${reason}`));
    if (config.languages.length === 0 && !values.profile) edits.push([["languages"], languages]);
  } else if (values.profile) edits.push([["profiles"], values.profile]);
  const isSet = (id: string): boolean => config.settings.some(({ key, origin }) => key === id && origin === "project");
  for (const plugin of initDefaults.enabledPlugins) {
    const isOptedOut = `no-${plugin}` in values;
    if (isOptedOut || !isSet(plugin)) edits.push(createEnabledEdit(config, plugin, !isOptedOut));
  }

  const notes = config.profiles.length > 0 && !values.profile ? formatDetectedProfiles(config, environment) : [];
  const olderCorpus = !isSet("cratis") && findOlderCorpus(config.projectRoot);
  if (olderCorpus) {
    edits.push(createEnabledEdit(config, "cratis", false));
    notes.push(
      `Pi already loads an older Cratis corpus from ${olderCorpus}, so "cratis": false turns off the packaged skills, prompts and rules. To use the packaged ones, remove that corpus, its links and this setting.`,
    );
  }
  const projectFiles = detectProjectFiles(config.projectRoot, plugins);
  const additions = values["project-files"] ? projectFiles : [];
  if (additions.length > 0) {
    notes.push(`Listed under "plugins": ${additions.join(", ")}`);
  } else if (projectFiles.length > 0) {
    notes.push(
      `Found files of other agents: ${projectFiles.join(", ")}`,
      `To load them, run: ${environment.formatCommand("init --project-files")}`,
    );
  }

  editAiJson(config, edits);
  for (const value of additions) editPluginList(config, "project", { value });
  const hasChanges = edits.length + additions.length > 0;
  writeEditorFiles(config);
  const { plan } = await environment.loadWorkspace();
  const text = [
    `${hasChanges ? "Wrote" : "Nothing to add to"} ${file}`,
    `Profiles: ${plan.profiles.listed.join(", ")}`,
    ...profileReasons,
    `Languages: ${plan.profiles.languages.join(", ") || "all"}`,
    `To see what they select, run: ${environment.formatCommand("status")}`,
    ...notes,
  ].join("\n");
  return { text, reload: hasChanges };
};
