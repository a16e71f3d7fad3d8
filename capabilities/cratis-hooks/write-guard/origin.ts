import { existsSync } from "node:fs";
import { join } from "node:path";
import { findGitDirectories, readText } from "@cratis/pi";

const cratisUrlPattern =
  /^(?:(?:https|ssh):\/\/(?:[^@/]+@)?github\.com(?::\d+)?\/|(?:[^@/]+@)?github\.com:)cratis\/([\w.-]+?)(?:\.git)?\/?$/;

/** Returns the lowercase repository name if `url` is in the Cratis organization on GitHub. */
export const parseCratisRepository = (url: string): string | undefined => cratisUrlPattern.exec(url.toLowerCase())?.[1];

/** Returns the repository name if the `origin` remote of the checkout at `root` is a Cratis repository. */
export function readCratisOrigin(root: string): string | undefined {
  const file = join(findGitDirectories(root).commonDirectory, "config");
  const sections = (existsSync(file) ? readText(file) : "").split(/^[ \t]*\[/m);
  const origin = sections.find((section) => section.startsWith('remote "origin"]')) ?? "";
  return parseCratisRepository(/^[ \t]*url[ \t]*=[ \t]*"?([^\s"]+)/im.exec(origin)?.[1] ?? "");
}
