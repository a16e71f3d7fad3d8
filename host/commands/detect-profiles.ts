import { join } from "node:path";
import profileDetection from "../../manifest/profile-detection.json" with { type: "json" };
import { pathMatcher } from "../base/globs.ts";
import { ignoreErrors } from "../base/problems.ts";
import { readText } from "../base/text.ts";
import { listFiles } from "../base/walk.ts";

const skippedDirectories = [
  ".git",
  ".pi",
  ".cratis",
  "node_modules",
  "bin",
  "obj",
  "dist",
  "build",
  "target",
  "deps",
  "_build",
  "vendor",
];

/** Retries with a smaller depth if a monorepo exceeds the file limit of `listFiles`. */
export function listProjectFiles(root: string): string[] {
  for (const depth of [6, 3, 1]) {
    const files = ignoreErrors(() => listFiles(root, { depth, skip: skippedDirectories, follow: () => false }));
    if (files) return files;
  }
  return [];
}

interface DetectedProfile {
  id: string;
  reason: string;
}

function detectGroupProfile(
  group: (typeof profileDetection.groups)[number],
  root: string,
  files: string[],
): DetectedProfile | undefined {
  const sources = files
    .filter(pathMatcher(group.files, { ignoreCase: true }))
    .map((file) => ({ file, text: ignoreErrors(() => readText(join(root, file)).toLowerCase()) ?? "" }));
  const findFile = (substring: string): string | undefined =>
    sources.find(({ text }) => text.includes(substring.toLowerCase()))?.file;
  const rule = sources.length > 0 && group.rules.find(({ contains }) => contains.every(findFile));
  if (!rule) return undefined;
  const mentions = [...Map.groupBy(rule.contains, findFile)].map(
    ([file, substrings]) => `${file} contains ${substrings.join(" and ")}`,
  );
  return { id: rule.profile, reason: mentions.join(", and ") || `the project has ${sources[0]?.file}` };
}

/** Detects profiles and languages from the files under `root`. */
export function detectProfiles(root: string): { profiles: DetectedProfile[]; languages: string[] } {
  const files = listProjectFiles(root);
  const profiles = profileDetection.groups.flatMap((group) => detectGroupProfile(group, root, files) ?? []);
  const languages = Object.entries(profileDetection.languages)
    .filter(([, globs]) => files.some(pathMatcher(globs, { ignoreCase: true })))
    .map(([language]) => language);
  const reason = "no file selects another profile, and this one applies to any project";
  const fallback = profileDetection.fallbackProfiles.map((id) => ({ id, reason }));
  return { profiles: profiles.length > 0 ? profiles : fallback, languages };
}
