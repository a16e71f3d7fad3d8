import { type Context, Hono } from "hono";
import * as v from "valibot";
import { kibibyte } from "../../../capabilities/clax/protocol/limits.ts";
import { type Env, getCallerSession, requireUser } from "../http/caller.ts";
import { throwNotFound } from "../http/errors.ts";
import { parseFormBody, parseJsonBody, parseQuery } from "../http/input.ts";
import { sendSandboxedFile } from "../http/output.ts";
import {
  countTextSchema,
  createByteLimitSchema,
  createNonBlankTextSchema,
  createTextSchema,
  parseInput,
} from "../schemas.ts";
import type { Services } from "../services.ts";
import { type Author, createComment } from "../threads/comments.ts";
import { httpUrlSchema, parseNewReport } from "./new-report.ts";
import { type ReportRecord, toReportView } from "./reports.ts";

type Dependencies = Pick<Services, "clips" | "owner" | "queues" | "reports" | "reportService">;

const reportRoute = "/queues/:qid/reports/:rid";

const stateSchema = v.optional(v.picklist(["open", "claimed", "fix_proposed", "verified", "resolved", "active"]));
const listQuerySchema = v.strictObject({
  state: v.optional(v.string()),
  order: v.optional(v.picklist(["oldest", "newest"]), "oldest"),
  cursor: v.optional(v.string()),
  owner_proof: v.optional(v.string()),
});
const captureQuerySchema = v.object({ capture: v.optional(countTextSchema, "0") });
const commentSchema = v.strictObject({ body: v.string() });
const verificationSchema = v.strictObject({ note: v.optional(createTextSchema(10_000)) });
const resolutionSchema = v.strictObject({
  reason: v.nullish(v.picklist(["fixed", "duplicate", "wontfix", "cannot_reproduce", "other"]), "other"),
});
const optionalUrlSchema = v.optional(httpUrlSchema);
const shortTextSchema = v.optional(createByteLimitSchema(256));
const fixProposalSchema = v.strictObject({
  summary: v.pipe(createNonBlankTextSchema(4 * kibibyte), v.maxBytes(4 * kibibyte)),
  preview: v.optional(v.never("A preview ticket needs the real Clax. Propose the fix without preview")),
  url: optionalUrlSchema,
  verify_url: optionalUrlSchema,
  commit: shortTextSchema,
  release: shortTextSchema,
  verify_after: shortTextSchema,
});

export function createReportRoutes(services: Dependencies): Hono<Env> {
  const { queues, reports, reportService, owner, clips } = services;
  const getReport = (c: Context<Env, typeof reportRoute>): ReportRecord =>
    reports.get(c.req.param("rid"), queues.get(c.req.param("qid")));
  const getAuthor = ({ var: { caller } }: Context<Env>): Author =>
    caller.kind === "agent" ? getCallerSession(caller) : owner.viewer;
  const sendReport = (c: Context, report: ReportRecord): Response => c.json({ report: toReportView(report) });
  const sendLease = (c: Context, report: ReportRecord): Response =>
    c.json({
      lease_id: report.lease?.lease_id,
      expires_at: report.lease?.expires_at,
      fence: report.fence,
      report: toReportView(report),
    });

  return (
    new Hono<Env>()
      .get("/queues/:qid/reports", (c) => {
        const queue = queues.get(c.req.param("qid"));
        const listQuery = parseQuery(c, listQuerySchema);
        return c.json(
          reports.listPage(queue, {
            ...listQuery,
            state: parseInput(stateSchema, listQuery.state, "invalid_state", "state"),
          }),
        );
      })
      .post("/queues/:qid/reports", requireUser, async (c) => {
        const newReport = parseNewReport(await parseFormBody(c));
        return c.json({ report: toReportView(reportService.create(queues.get(c.req.param("qid")), newReport)) }, 201);
      })
      .get(reportRoute, (c) => sendReport(c, getReport(c)))
      .get(`${reportRoute}/clip`, (c) => {
        const { id, queue_id, has_clip } = getReport(c);
        return has_clip ? sendSandboxedFile(c, clips.read(queue_id, id)) : throwNotFound("clip for this report");
      })
      // Only the initial submission, capture 0, has diagnostics on this server.
      .get(`${reportRoute}/diagnostics`, (c) =>
        c.json({ lines: parseQuery(c, captureQuerySchema).capture === 0 ? reports.getDiagnostics(getReport(c)) : [] }),
      )
      .post(`${reportRoute}/claim`, (c) =>
        sendLease(c, reportService.claim(getReport(c), getCallerSession(c.var.caller))),
      )
      .post(`${reportRoute}/renew`, (c) =>
        sendLease(c, reportService.renew(getReport(c), getCallerSession(c.var.caller))),
      )
      .post(`${reportRoute}/release`, (c) => sendReport(c, reportService.release(getReport(c), getAuthor(c))))
      .post(`${reportRoute}/comments`, (c) => {
        const report = getReport(c);
        const comment = createComment(report.id, getAuthor(c), parseJsonBody(c, commentSchema).body);
        const saved = reportService.addComment(report, comment, getAuthor(c));
        const recipients =
          c.var.caller.kind === "browser"
            ? reportService.listReplyRecipients(saved).map(({ name }) => name)
            : undefined;
        return c.json({ comment, report: toReportView(saved), recipients }, 201);
      })
      .post(`${reportRoute}/resolve`, (c) =>
        sendReport(
          c,
          reportService.resolve(getReport(c), parseJsonBody(c, resolutionSchema, "invalid_args").reason, getAuthor(c)),
        ),
      )
      .post(`${reportRoute}/fix`, (c) =>
        sendReport(
          c,
          reportService.proposeFix(getReport(c), parseJsonBody(c, fixProposalSchema, "invalid_fix"), getAuthor(c)),
        ),
      )
      .post(`${reportRoute}/verify`, requireUser, (c) =>
        sendReport(c, reportService.verify(getReport(c), parseJsonBody(c, verificationSchema).note)),
      )
      .post(`${reportRoute}/reopen`, requireUser, (c) => {
        const report = getReport(c);
        return sendReport(
          c,
          reportService.reopen(report, createComment(report.id, owner.viewer, parseJsonBody(c, commentSchema).body)),
        );
      })
  );
}
