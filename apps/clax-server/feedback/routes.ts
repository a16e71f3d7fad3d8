import { Hono } from "hono";
import * as v from "valibot";
import type { Tier } from "../../../capabilities/clax/protocol/wire.ts";
import type { Env } from "../http/caller.ts";
import { parseJsonBody, parseQuery } from "../http/input.ts";
import { booleanTextSchema, createWaitSchema, parseInput } from "../schemas.ts";
import type { Services } from "../services.ts";
import { startStopwatch } from "../time.ts";
import { tierPolicies } from "./feedback-service.ts";
import { formatPollResult } from "./text.ts";

type Dependencies = Pick<Services, "sessions" | "presence" | "questionService" | "feedbackService">;

const tierSchema = v.optional(v.picklist(Object.keys(tierPolicies) as Tier[]), "wait");
const pollQuerySchema = v.object({
  wait: createWaitSchema(600),
  artifact: v.optional(v.string()),
  resends: v.optional(booleanTextSchema, "true"),
  ack: v.optional(booleanTextSchema, "true"),
  prompt: v.optional(booleanTextSchema, "false"),
});
const idsSchema = v.optional(v.pipe(v.array(v.string()), v.maxLength(500)));
const acknowledgementSchema = v.pipe(
  v.strictObject({ thread_ids: idsSchema, comment_ids: idsSchema, question_ids: idsSchema }),
  v.check((ids) => Object.values(ids).some(Boolean), "Expected thread_ids, comment_ids or question_ids"),
);

export function createFeedbackRoutes(services: Dependencies): Hono<Env> {
  const { sessions, feedbackService, questionService, presence } = services;
  return new Hono<Env>()
    .get("/sessions/:sid/feedback", async (c) => {
      const session = sessions.get(c.req.param("sid"));
      const tier = parseInput(tierSchema, c.req.query("tier"), "invalid_tier", "tier");
      const { prompt, ...options } = parseQuery(c, pollQuerySchema);
      if (prompt) questionService.handleTerminalInput(session);
      const getWaitedSeconds = startStopwatch();
      const result = await feedbackService.poll(session, { tier, ...options }, c.req.raw.signal);
      const where_to_ask =
        result.feedback.length + result.answers.length > 0 ? presence.recommendSurface(session) : undefined;
      const notes = result.notes.length > 0 ? result.notes : undefined;
      return c.json({
        ...result,
        notes,
        text: formatPollResult(result, where_to_ask),
        waited_s: getWaitedSeconds(),
        where_to_ask,
      });
    })
    .post("/sessions/:sid/feedback/ack", (c) => {
      const session = sessions.get(c.req.param("sid"));
      const { question_ids = [], ...ids } = parseJsonBody(c, acknowledgementSchema);
      questionService.acknowledgeAnswers(session, question_ids);
      return c.json({ acknowledged: feedbackService.acknowledge(session, ids) });
    });
}
