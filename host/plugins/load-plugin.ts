import { basename, dirname, join } from "node:path";
import { ProfileCatalog } from "../../manifest/schema/catalogs.ts";
import { ManifestHead } from "../../manifest/schema/manifest.ts";
import type { Profile } from "../../manifest/types.ts";
import { hashSha256 } from "../base/hash.ts";
import { readJson } from "../base/json.ts";
import { findDuplicateKeys } from "../base/json-duplicates.ts";
import { type Boundary, confinePath } from "../base/paths.ts";
import { toProblem } from "../base/problems.ts";
import { schemaProblems, type ValidationError, validateSchema } from "../base/schema.ts";
import { findNearestMatch } from "../base/suggest.ts";
import type { Origin } from "../config/origin.ts";
import type { Plugin, PluginHead } from "./capability.ts";
import { mergeSharedKeys } from "./create-capability.ts";
import { type Declaration, loadEntries, type RawEntry, validateOptionDefaults } from "./entries.ts";
import { hasDirectoryEntry, resolveManifestPath } from "./files.ts";
import { readFormat } from "./formats/index.ts";
import type { MarketplaceItem } from "./formats/marketplace.ts";
import { derivePluginName } from "./formats/reader.ts";
import { failGuard, isBlockingGuard } from "./guard-failure.ts";
import type { LoadContext } from "./kind.ts";
import { validateRequires } from "./sources/requires.ts";

function readProfiles(file: string, boundary: Boundary): Pick<Plugin, "profiles" | "problems"> {
  try {
    const json = readJson(confinePath(file, boundary));
    const problems = schemaProblems(ProfileCatalog, json.value, json);
    if (problems.length > 0) return { problems };
    const { publicProfiles = [], engineeringProfiles = [] } = json.value as Record<string, Profile[] | undefined>;
    return { profiles: [...publicProfiles, ...engineeringProfiles], problems };
  } catch (error) {
    return { problems: [toProblem(error, file)] };
  }
}

/** An unknown top-level key such as `author` is harmless. Any other error may affect a condition on all entries. */
const isHarmless = ({ path, code }: ValidationError): boolean =>
  code === "unknown-key" && path.length === 1 && !findNearestMatch(String(path[0]), ["when", "unless", "needsConsent"]);

function readManifest(file: string, boundary: Boundary): Declaration & { isHeadValid: boolean } {
  const fallbackHead = { name: derivePluginName(dirname(file)) };
  try {
    const json = readJson(confinePath(file, boundary));
    const errors = [...validateSchema(ManifestHead, json.value), ...validateRequires(json.value)];
    // The value that a duplicate key discards may have been a condition or a guard.
    const duplicates = findDuplicateKeys(file, json.text, (key) => key);
    const isHeadValid = duplicates.length === 0 && errors.every(isHarmless);
    const { capabilities, ...head } = (json.value ?? {}) as ManifestHead;
    const problems = [...errors, ...(isHeadValid ? validateOptionDefaults(head) : [])].map(
      ({ path, code, cause, fix }) => ({
        ...json.at(path),
        code,
        cause,
        fix: isHeadValid ? fix : `${fix} Until then the plugin is off.`,
      }),
    );
    const entries = (Array.isArray(capabilities) ? capabilities : []).map(
      (value, index): RawEntry => ({ value, locate: (path) => json.at(["capabilities", index, ...path]) }),
    );
    // The name keeps the ids of the plugin's guards.
    const hasValidName = validateSchema(ManifestHead.properties.name, head.name).length === 0;
    return {
      head: isHeadValid ? head : hasValidName ? { name: head.name } : fallbackHead,
      entries,
      problems: [...duplicates, ...problems],
      isHeadValid,
    };
  } catch (error) {
    return { head: fallbackHead, entries: [], problems: [toProblem(error, file)], isHeadValid: false };
  }
}

function buildPlugin(
  { head, entries, problems }: Declaration,
  { inputs, ...location }: Pick<Plugin, "origin" | "directory" | "source" | "inputs">,
  context: LoadContext,
): Plugin {
  const name = context.qualifiedName ?? head.name;
  const { description = name, claims = [], profileCatalog } = head;
  const pluginHead: PluginHead = { name, description, claims, ...location, ...mergeSharedKeys(head) };
  const catalog = profileCatalog
    ? readProfiles(resolveManifestPath(location.directory, profileCatalog), context.boundary)
    : { problems: [] };
  const content = loadEntries(pluginHead, entries, context);
  return {
    ...pluginHead,
    version: head.version,
    ...catalog,
    ...content,
    ...(context.qualifiedName && {
      capabilities: content.capabilities.map((capability) => ({ ...capability, declaredPlugin: head.name })),
    }),
    inputs: [...new Set([...inputs, ...(profileCatalog ? [profileCatalog] : []), ...content.inputs])],
    problems: [...problems, ...catalog.problems, ...content.problems],
  };
}

/** Loads the manifest file `source`. Invalid input is reported in the plugin's `problems`, not thrown. */
export function loadManifest(source: string, origin: Origin, context: LoadContext): Plugin {
  const manifest = readManifest(source, context.boundary);
  const plugin = buildPlugin(
    manifest,
    { origin, directory: dirname(source), source, inputs: [basename(source)] },
    context,
  );
  // If the top-level keys are invalid, the entries are validated but not used, and the guards fail.
  const [problem] = manifest.problems;
  if (manifest.isHeadValid || !problem) return plugin;
  return {
    ...plugin,
    capabilities: plugin.capabilities.filter(isBlockingGuard).map((guard) => failGuard(guard, problem)),
  };
}

/**
 * Loads `root` from its `manifest.json`, or in the format that it has. `item` is the plugin's entry in a marketplace.
 * `root` may also be a file of MCP servers.
 */
export function loadPluginDirectory(
  root: string,
  origin: Origin,
  context: LoadContext,
  item?: MarketplaceItem,
): Plugin {
  if (hasDirectoryEntry(root, "manifest.json")) return loadManifest(join(root, "manifest.json"), origin, context);
  const { head, entries, problems, isSingleFile, ...location } = readFormat(root, context, item);
  const plugin = buildPlugin({ head, entries, problems }, { origin, ...location }, context);
  const executableParts = ["commands", "agents", "hooks", "mcpServers", "userConfig"].map(
    (key) => item?.definition[key],
  );
  const definitionHash = executableParts.some(Boolean) && hashSha256(JSON.stringify(executableParts));
  return { ...plugin, ...(isSingleFile && { isSingleFile }), ...(definitionHash && { definitionHash }) };
}
