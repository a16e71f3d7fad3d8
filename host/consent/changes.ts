import { takeSnapshot } from "./fingerprint.ts";
import { areAllIgnored, areAllUntracked } from "./git-ignore.ts";
import type { ConsentRequest } from "./request.ts";

type Hashes = Record<string, string>;

/** Files that an operating system or an interpreter writes and rewrites unasked, whether or not Git ignores them. */
const generatedFilePattern = /(^|\/)((\.DS_Store|Thumbs\.db|desktop\.ini)$|__pycache__\/)/;

const isGeneratedFile = (name: string): boolean => generatedFilePattern.test(name);

const isMarkdownFile = (name: string): boolean => /\.(md|mdc|markdown)$/i.test(name);

/** Returns the files that are new, changed or gone in `current`, except Markdown that cannot run and local state. */
export function listChangedFiles(subject: ConsentRequest["subject"], granted: Hashes, current: Hashes): string[] {
  const isPassive = (name: string): boolean =>
    "directory" in subject &&
    (subject.isLocalState?.(name) || (isMarkdownFile(name) && (!current[name] || subject.isPassiveMarkdown(name))));
  return Object.keys({ ...granted, ...current }).filter((name) => granted[name] !== current[name] && !isPassive(name));
}

/** Whether consent to the `granted` files holds for the `current` ones. Starts Git only if the answer depends on it. */
export function isConsentRetained(subject: ConsentRequest["subject"], granted: Hashes, current: Hashes): boolean {
  const changed = listChangedFiles(subject, granted, current);
  if (!("directory" in subject) || subject.isPinned) return changed.length === 0;
  const others = changed.filter((name) => !isGeneratedFile(name));
  // An ignored file that consent has covered, such as an installed dependency, can run, so it may not change.
  if (others.some((name) => current[name] && (granted[name] || subject.isDeclaration?.(name)))) return false;
  return (
    areAllIgnored(subject.directory, others) && areAllUntracked(subject.directory, changed.filter(isGeneratedFile))
  );
}

/** Returns the subject's files that a module could import and that are not among the `granted` ones. Reads no content. */
export const listUncoveredFiles = (subject: ConsentRequest["subject"], granted: Hashes): string[] =>
  takeSnapshot(subject).files.filter((name) => !granted[name] && !isGeneratedFile(name) && !isMarkdownFile(name));
