import { hash } from "node:crypto";
import { ulid } from "ulid";
import type { Comment, FeedbackItem, Fix, Queue } from "../../../capabilities/clax/protocol/wire.ts";
import { throwHttpError } from "../http/errors.ts";
import type { Session } from "../sessions/sessions.ts";
import type { Stores } from "../stores.ts";
import { type Author, createComment, getAuthorName, isAgent } from "../threads/comments.ts";
import { getTimestamp } from "../time.ts";
import { releaseLease, requireLease, throwAlreadyClaimed } from "./leases.ts";
import type { NewReport } from "./new-report.ts";
import { getActiveLease, isClosed, type ReportRecord } from "./reports.ts";

const leaseTtlSeconds = 600;

export type FixProposal = Pick<Fix, "summary" | "url" | "commit" | "release" | "verify_url" | "verify_after">;

type Dependencies = Pick<Stores, "database" | "clips" | "owner" | "sessions" | "deliveries" | "queues" | "reports">;

/** Files reports and changes their state. An agent needs the report's lease for each change; the user does not. */
export class ReportService {
  readonly #stores: Dependencies;

  constructor(stores: Dependencies) {
    this.#stores = stores;
  }

  create(
    queue: Queue,
    { title, body, url, anchor, clip, context, diagnostics: lines, ...fields }: NewReport,
  ): ReportRecord {
    const { owner, clips, queues, database } = this.#stores;
    const id = ulid();
    const external_id = fields.external_id ?? url?.replace(/[?#].*/, "") ?? title;
    const report: ReportRecord = {
      id,
      queue_id: queue.id,
      // Reports with the same `external_id` share an artifact ID, which refers to no stored artifact.
      artifact: { id: hash("sha256", `${queue.id} ${external_id}`).slice(0, 12), external_id, title, url: url ?? null },
      anchor,
      state: "open",
      reporter_id: owner.viewer.public_id,
      metadata: fields.metadata ?? null,
      metadata_version: 1,
      has_clip: clip !== undefined,
      comments: [{ ...createComment(id, owner.viewer, body), author_kind: "reporter" }],
      created_at: getTimestamp(),
      context,
      ...(lines.length > 0 && { diagnostics_lines: lines.length, filing_diagnostics_lines: lines.length }),
      lease: null,
      fence: 0,
      claimants: [],
      fixer: null,
    };
    if (clip) clips.write(queue.id, id, clip.bytes);
    return database.transaction(() => {
      this.#saveAndNotify(report, queues.listWatcherIds(queue.id), "filed");
      this.#stores.reports.saveDiagnostics(id, lines);
      return report;
    });
  }

  claim(report: ReportRecord, session: Session): ReportRecord {
    const activeLease = getActiveLease(report);
    if (activeLease?.session_id === session.id) return this.renew(report, session);
    if (activeLease) throwAlreadyClaimed(activeLease);
    if (report.state !== "open") throwNotClaimable(report);
    const lease = {
      lease_id: ulid(),
      session_id: session.id,
      holder_name: session.name,
      expires_at: getTimestamp(leaseTtlSeconds),
    };
    return this.#stores.reports.save({
      ...report,
      lease,
      fence: report.fence + 1,
      claimants: [...new Set([...report.claimants, session.id])],
    });
  }

  renew(report: ReportRecord, session: Session): ReportRecord {
    return this.#stores.reports.save({
      ...report,
      lease: { ...requireLease(report, session), expires_at: getTimestamp(leaseTtlSeconds) },
    });
  }

  release(report: ReportRecord, author: Author): ReportRecord {
    const previousHolderId = isAgent(author) ? null : (getActiveLease(report)?.session_id ?? null);
    return this.#saveAndNotify(releaseLease(report, author), [previousHolderId], "released");
  }

  releaseAll(session: Session): void {
    for (const report of this.#stores.reports.listLeasedTo(session.id))
      this.#stores.reports.save({ ...report, lease: null });
  }

  addComment(report: ReportRecord, comment: Comment, author: Author): ReportRecord {
    const commented = { ...report, comments: [...report.comments, comment] };
    if (!isAgent(author))
      return this.#saveAndNotify(
        commented,
        this.listReplyRecipients(report).map(({ id }) => id),
      );
    if (getPendingFixerId(report) !== author.id) requireLease(report, author);
    return this.#saveAndAcknowledge(author, commented);
  }

  /** The user's reply goes to the agent that is responsible for the report, or to the watchers if it is unclaimed. */
  listReplyRecipients(report: ReportRecord): Session[] {
    const { queues, sessions } = this.#stores;
    const responsibleId = getActiveLease(report)?.session_id ?? getPendingFixerId(report);
    const isUnclaimed = !responsibleId && report.state === "open";
    const sessionIds = isUnclaimed ? queues.listWatcherIds(report.queue_id) : [responsibleId];
    return sessionIds.flatMap((id) => sessions.findLive(id) ?? []);
  }

  resolve(report: ReportRecord, resolve_reason: string, author: Author): ReportRecord {
    return this.#saveAndAcknowledge(author, {
      ...releaseLease(report, author),
      state: "resolved",
      resolve_reason,
      fixes: closePendingFix(report, "closed"),
    });
  }

  proposeFix(report: ReportRecord, proposal: FixProposal, author: Author): ReportRecord {
    const released = releaseLease(report, author);
    if (isClosed(report)) throwNotClaimable(report);
    const previousFixes = closePendingFix(report, "superseded") ?? [];
    const fix: Fix = {
      n: previousFixes.length + 1,
      ...proposal,
      proposer_name: getAuthorName(author),
      proposer_kind: isAgent(author) ? "agent" : "person",
      created_at: getTimestamp(),
      outcome: "pending",
    };
    const comments = [...report.comments, createComment(report.id, author, proposal.summary)];
    return this.#saveAndAcknowledge(author, {
      ...released,
      state: "fix_proposed",
      fixes: [...previousFixes, fix],
      comments,
      fixer: isAgent(author) ? author.id : null,
    });
  }

  verify(report: ReportRecord, note: string | undefined): ReportRecord {
    if (report.state !== "fix_proposed")
      throwHttpError(
        409,
        "not_fix_proposed",
        `Report ${report.id} is ${report.state}, so it has no proposed fix to verify.`,
      );
    return this.#stores.reports.save({
      ...report,
      state: "verified",
      resolve_reason: "fixed",
      fixes: closePendingFix(report, "verified", note),
    });
  }

  reopen(report: ReportRecord, comment: Comment): ReportRecord {
    if (report.state === "open") throwHttpError(409, "not_fix_proposed", `Report ${report.id} is already open.`);
    const changes = {
      comments: [...report.comments, comment],
      fixes: closePendingFix(report, "rejected", comment.body),
      reopen_count: (report.reopen_count ?? 0) + 1,
    };
    const recipientIds = [
      ...this.#stores.queues.listWatcherIds(report.queue_id),
      report.state === "fix_proposed" ? report.fixer : null,
    ];
    return this.#saveAndNotify(
      { ...report, ...changes, state: "open", resolve_reason: undefined },
      recipientIds,
      "reopened",
    );
  }

  /** Saves `report`. If `author` is an agent, also acknowledges its deliveries for the report. */
  #saveAndAcknowledge(author: Author, report: ReportRecord): ReportRecord {
    return this.#stores.database.transaction(() => {
      if (isAgent(author)) this.#stores.deliveries.acknowledge(author, { thread_ids: [report.id] });
      return this.#stores.reports.save(report);
    });
  }

  /** Saves `report` and enqueues its latest user comment for each live session in `sessionIds`. */
  #saveAndNotify(
    report: ReportRecord,
    sessionIds: (string | null)[],
    queue_event?: FeedbackItem["queue_event"],
  ): ReportRecord {
    const { database, sessions, deliveries } = this.#stores;
    const comment_id = report.comments.findLast(({ author_kind }) => author_kind !== "agent")?.id ?? "";
    return database.transaction(() => {
      this.#stores.reports.save(report);
      for (const session_id of new Set(sessionIds)) {
        if (sessions.findLive(session_id))
          deliveries.enqueue({
            session_id,
            artifact_id: report.artifact.id,
            report_id: report.id,
            comment_id,
            queue_event,
            batch: null,
          });
      }
      return report;
    });
  }
}

function getPendingFixerId({ state, fixer }: ReportRecord): string | null {
  return state === "fix_proposed" ? fixer : null;
}

/** Returns the report's fixes, with `outcome` set on the pending one. */
function closePendingFix({ fixes }: ReportRecord, outcome: Fix["outcome"], verdict_note?: string): Fix[] | undefined {
  return fixes?.map((fix) =>
    fix.outcome === "pending" ? { ...fix, outcome, verdict_note, verdict_at: getTimestamp() } : fix,
  );
}

function throwNotClaimable({ state }: ReportRecord): never {
  throwHttpError(409, "not_claimable", `The report is ${state}. Only the user can reopen it.`);
}
