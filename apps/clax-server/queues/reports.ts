import { quoteText } from "../../../capabilities/clax/protocol/text.ts";
import type { Queue, Report, ReportState } from "../../../capabilities/clax/protocol/wire.ts";
import type { EventBus } from "../events.ts";
import { throwHttpError, throwNotFound } from "../http/errors.ts";
import type { Database } from "../storage/database.ts";
import { Table } from "../storage/table.ts";
import { getTimestamp } from "../time.ts";
import type { DiagnosticsLine } from "./new-report.ts";
import { redactContext, redactText } from "./redaction.ts";

const pageSize = 50;

export interface Lease {
  lease_id: string;
  session_id: string;
  holder_name: string;
  expires_at: string;
}

export interface ReportRecord extends Omit<Report, "status" | "state" | "claim"> {
  /** `claimed` is derived from an active lease, so a lease expires without a write. */
  state: Exclude<ReportState, "claimed">;
  lease: Lease | null;
  fence: number;
  /** The IDs of the sessions that claimed the report and did not release it themselves. */
  claimants: string[];
  /** The ID of the session that proposed the latest fix. */
  fixer: string | null;
}

export function getActiveLease({ lease }: ReportRecord): Lease | undefined {
  return lease && lease.expires_at > getTimestamp() ? lease : undefined;
}

export function toReportView(record: ReportRecord): Report {
  const { lease: _lease, fence: _fence, claimants: _claimants, fixer: _fixer, ...report } = record;
  const lease = getActiveLease(record);
  return {
    ...report,
    context: report.context && redactContext(report.context),
    state: lease ? "claimed" : report.state,
    status: isClosed(record) ? "resolved" : "open",
    claim: lease ? { holder_name: lease.holder_name, expires_at: lease.expires_at } : null,
  };
}

export const isClosed = ({ state }: ReportRecord): boolean => state === "verified" || state === "resolved";

export interface ReportListQuery {
  state?: ReportState | "active";
  order: "oldest" | "newest";
  cursor?: string;
}

export class ReportStore {
  readonly #table: Table<ReportRecord>;
  readonly #diagnostics: Table<{ report_id: string; lines: DiagnosticsLine[] }>;
  readonly #events: EventBus;

  constructor(database: Database, events: EventBus) {
    this.#events = events;
    this.#table = new Table(database, "reports");
    this.#diagnostics = new Table(database, "report_diagnostics");
  }

  find(id: string): ReportRecord | undefined {
    return this.#table.find("id = ?", id);
  }

  get(id: string, queue?: Queue): ReportRecord {
    return (
      this.#table.find("id = ? AND queue_id = coalesce(?, queue_id)", id, queue?.id ?? null) ??
      throwNotFound(`report ${id}`)
    );
  }

  listLeasedTo(sessionId: string): ReportRecord[] {
    return this.#table.findAll("state = 'open' AND record ->> '$.lease.session_id' = ?", sessionId);
  }

  getDiagnostics({ id }: ReportRecord): DiagnosticsLine[] {
    const lines = this.#diagnostics.find("report_id = ?", id)?.lines ?? [];
    return lines.map((line) => ({ ...line, text: redactText(line.text) }));
  }

  listPage(queue: Queue, { state, order, cursor }: ReportListQuery): { reports: Report[]; next: string | null } {
    if (cursor && this.find(cursor)?.queue_id !== queue.id)
      throwHttpError(
        400,
        "invalid_cursor",
        `cursor ${quoteText(cursor.slice(0, 40))} is not a report of queue ${queue.id}.`,
      );
    const effectiveState = "iif(record ->> '$.lease.expires_at' > ?2, 'claimed', state)";
    const [cursorOperator, direction] = order === "oldest" ? [">", "ASC"] : ["<", "DESC"];
    const records = this.#table.findAll(
      `queue_id = ?1 AND (?3 IS NULL OR ?3 = ${effectiveState} OR (?3 = 'active' AND state = 'open'))
        AND (?4 IS NULL OR seq ${cursorOperator} (SELECT seq FROM reports WHERE id = ?4)) ORDER BY seq ${direction} LIMIT ${pageSize + 1}`,
      queue.id,
      getTimestamp(),
      state ?? null,
      cursor || null,
    );
    const reports = records.slice(0, pageSize).map(toReportView);
    return { reports, next: records.length > pageSize ? (reports.at(-1)?.id ?? null) : null };
  }

  save(report: ReportRecord): ReportRecord {
    this.#events.publish({ type: "queue", queue_id: report.queue_id });
    return this.#table.save(report);
  }

  saveDiagnostics(report_id: string, lines: DiagnosticsLine[]): void {
    this.#diagnostics.save({ report_id, lines });
  }
}
