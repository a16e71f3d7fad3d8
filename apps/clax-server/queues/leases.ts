import { throwHttpError } from "../http/errors.ts";
import type { Session } from "../sessions/sessions.ts";
import { type Author, isAgent } from "../threads/comments.ts";
import { getActiveLease, type Lease, type ReportRecord } from "./reports.ts";

/** Returns the active lease of `session`, or throws a 409 that states why it has none. */
export function requireLease(report: ReportRecord, session: Session): Lease {
  const lease = getActiveLease(report);
  if (lease?.session_id === session.id) return lease;
  if (report.claimants.includes(session.id))
    throwHttpError(
      409,
      "lease_lost",
      "Your claim expired or was released. Claim the report again before you continue.",
    );
  if (lease) throwAlreadyClaimed(lease);
  throwHttpError(409, "claim_required", "Claim the report first.");
}

export function releaseLease(report: ReportRecord, author: Author): ReportRecord {
  const holderId = isAgent(author) ? requireLease(report, author).session_id : null;
  return { ...report, lease: null, claimants: report.claimants.filter((id) => id !== holderId) };
}

export function throwAlreadyClaimed({ holder_name }: Lease): never {
  throwHttpError(409, "thread_taken", `The agent ${holder_name} has claimed this report.`, {
    taken_by: { name: holder_name },
  });
}
