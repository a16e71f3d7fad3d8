import { posix } from "node:path";
import { wordList } from "@cratis/pi";
import type { GateStep } from "./plan.ts";
import { nonSourceGlobs, type ProjectIndex } from "./project-index.ts";

/** Includes languages without a packaged gate, so that a change in one of them is never reported as verified. */
const sourceExtensions = wordList(`cs fs vb razor cshtml csproj fsproj vbproj ts tsx mts cts js jsx mjs cjs vue svelte
  astro go rs py java kt kts scala groovy ex exs heex erl sh bash zsh ps1 psm1 c h cc cpp cxx hpp m mm swift rb php dart
  lua zig hs clj pl sql tf`);

/** Returns the changed source files that no step checks. A deleted file needs no check of its own. */
export function findUncoveredFiles(index: ProjectIndex, steps: GateStep[]): string[] {
  const covered = new Set(steps.flatMap(({ files }) => files));
  const isSource = (file: string): boolean => sourceExtensions.includes(posix.extname(file).slice(1).toLowerCase());
  return index
    .filterChanged(["**"], nonSourceGlobs)
    .filter((file) => !covered.has(file) && isSource(file) && index.hasFile(file));
}
