import { listChangedFiles, listUncoveredFiles } from "../consent/changes.ts";
import { saveGuards } from "../consent/guard-store.ts";
import type { ConsentRequest } from "../consent/request.ts";
import { type ConsentGrant, createGrant } from "../consent/store.ts";
import { getRemovalKey } from "./failed-guards.ts";
import { sortEffects } from "./queries.ts";
import type { Workspace } from "./workspace.ts";

export interface ConsentProposal {
  projectRoot: string;
  /** The effects to show. For a request with an earlier grant, only the changes. */
  lines: string[];
  accept(): void;
}

function describeGrantChanges(
  { key, subject }: ConsentRequest,
  previous: ConsentGrant,
  current: ConsentGrant,
): string[] {
  const changed = listChangedFiles(subject, previous.hashes, current.hashes).map(
    (name) => `${key}: ${name} ${current.hashes[name] ? (previous.hashes[name] ? "changed" : "is new") : "is gone"}`,
  );
  const previousEffects = new Set(previous.effects);
  return [...current.effects.filter((effect) => !previousEffects.has(effect)), ...changed];
}

/** The terminal shows the repository's text, where a control character could hide or forge a line. */
const replaceControlCharacters = (line: string): string => line.replace(/[\p{Cc}\p{Cf}]/gu, "\uFFFD");

/** Whether `request`, although granted, has files that no module may import until the user has seen them. */
function hasUncoveredFiles(request: ConsentRequest, { consent }: Workspace): boolean {
  const grant = "directory" in request.subject ? consent.findValidGrant(request) : undefined;
  return grant !== undefined && listUncoveredFiles(request.subject, grant.hashes).length > 0;
}

/**
 * Returns a proposal for all pending requests, and with `includeUncovered` for the ignored files that are new in a
 * plugin. `accept` stores the file hashes taken by this call.
 */
export function proposeConsent(workspace: Workspace, { includeUncovered = false } = {}): ConsentProposal {
  const { config, plan, consent, guards } = workspace;
  const drafts = plan.consent
    .filter((request) => !request.granted || (includeUncovered && hasUncoveredFiles(request, workspace)))
    .map((request) => [request, createGrant(request)] as const);
  const lines = drafts.flatMap(([request, draft]) => {
    const previous = consent.getGrant(request.key);
    return previous ? describeGrantChanges(request, previous, draft) : draft.effects;
  });
  const accept = (): void => {
    const grants = new Map(drafts.map(([{ key }, draft]) => [key, draft]));
    // A removal is not stored as a grant, which would also allow the next removal of that guard.
    const remainingGuards = guards.filter((guard) => !grants.delete(getRemovalKey(guard)));
    consent.saveGrants(Object.fromEntries(grants));
    saveGuards(config, remainingGuards);
  };
  return { projectRoot: config.projectRoot, lines: sortEffects(lines).map(replaceControlCharacters), accept };
}
