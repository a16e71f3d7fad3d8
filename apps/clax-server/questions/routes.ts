import { type Context, Hono } from "hono";
import * as v from "valibot";
import { type Env, requireUser } from "../http/caller.ts";
import { throwHttpError } from "../http/errors.ts";
import { parseJsonBody, parseQuery } from "../http/input.ts";
import { clampNumber } from "../limits.ts";
import { booleanTextSchema, countTextSchema, createWaitSchema } from "../schemas.ts";
import type { Services } from "../services.ts";
import { startStopwatch } from "../time.ts";
import { parseAnswers, parsePrompts } from "./prompts.ts";
import type { QuestionRecord } from "./questions.ts";

type Dependencies = Pick<Services, "sessions" | "questions" | "presence" | "questionService">;

const optionalIdSchema = v.nullish(v.string(), null);
const newQuestionSchema = v.strictObject({
  source: v.optional(v.literal("ask")),
  questions: v.unknown(),
  artifact_id: optionalIdSchema,
  thread_id: optionalIdSchema,
  in_terminal: v.nullish(v.boolean(), false),
});
const pollQuerySchema = v.object({ wait: createWaitSchema(3600), ack: v.optional(booleanTextSchema, "true") });
const listQuerySchema = v.object({
  status: v.optional(v.picklist(["open", "closed", "all"]), "open"),
  limit: v.optional(countTextSchema, "50"),
});
const answerSchema = v.strictObject({ answers: v.unknown() });

export function createQuestionRoutes(services: Dependencies): Hono<Env> {
  const { sessions, questions, questionService, presence } = services;
  const sendQuestion = (c: Context, question: QuestionRecord): Response =>
    c.json({ question: questionService.toView(question) });

  function getAnswerableQuestion(id: string): QuestionRecord {
    const question = questions.get(id);
    if (question.in_terminal)
      throwHttpError(
        400,
        "not_answerable",
        "This question is being asked in the terminal. Answer it there, or pull it here.",
      );
    return question;
  }

  return new Hono<Env>()
    .post("/sessions/:sid/questions", (c) => {
      const session = sessions.get(c.req.param("sid"));
      const { questions: prompts, artifact_id, thread_id, in_terminal } = parseJsonBody(c, newQuestionSchema);
      const question = questionService.toView(
        questionService.ask(session, { questions: parsePrompts(prompts), artifact_id, thread_id, in_terminal }),
      );
      const surface = {
        mode: in_terminal ? "terminal" : "wait",
        terminal_after_s: null,
        surface_open: presence.isViewerOpen,
      };
      return c.json({ question, ...surface, where_to_ask: presence.recommendSurface(session) }, 201);
    })
    .get("/sessions/:sid/questions/:qid", async (c) => {
      const session = sessions.get(c.req.param("sid"));
      const getWaitedSeconds = startStopwatch();
      const question = await questionService.poll(
        questions.get(c.req.param("qid"), session),
        parseQuery(c, pollQuerySchema),
        c.req.raw.signal,
      );
      return c.json({
        question: questionService.toView(question),
        waited_s: getWaitedSeconds(),
        where_to_ask: presence.recommendSurface(session),
      });
    })
    .post("/sessions/:sid/questions/:qid/withdraw", (c) =>
      sendQuestion(c, questionService.withdraw(questions.get(c.req.param("qid"), sessions.get(c.req.param("sid"))))),
    )
    .get("/sessions/:sid/where-to-ask", (c) => {
      const session = sessions.get(c.req.param("sid"));
      const { terminal_at, delivered_at } = presence.getSignals(session);
      return c.json({
        where_to_ask: presence.recommendSurface(session),
        signals: { terminal_at, terminal_inferred: false, delivered_at },
      });
    })
    .post("/sessions/:sid/terminal", (c) => {
      const session = sessions.get(c.req.param("sid"));
      const withdrawnCount = questionService.handleTerminalInput(session);
      return c.json({ terminal_at: presence.getSignals(session).terminal_at, lapsed: withdrawnCount });
    })
    .use("/questions/*", requireUser)
    .get("/questions", (c) => {
      const { status, limit } = parseQuery(c, listQuerySchema);
      return c.json({
        questions: questions
          .list(status, clampNumber(limit, 1, 200))
          .map((question) => questionService.toView(question)),
        open: questions.countOpen(),
      });
    })
    .post("/questions/:qid/answer", (c) => {
      const question = getAnswerableQuestion(c.req.param("qid"));
      const answers = parseAnswers(question.questions, parseJsonBody(c, answerSchema).answers);
      return sendQuestion(
        c,
        questionService.close(question, {
          status: "answered",
          answers,
          answered_via: c.var.caller.kind === "cli" ? "cli" : "browser",
        }),
      );
    })
    .post("/questions/:qid/decline", (c) =>
      sendQuestion(c, questionService.close(getAnswerableQuestion(c.req.param("qid")), { status: "declined" })),
    )
    .post("/questions/:qid/pull", (c) => {
      const question = questions.get(c.req.param("qid"));
      if (!question.in_terminal) throwHttpError(400, "not_in_terminal", "This question is being asked here already.");
      return sendQuestion(c, questionService.close(question, { status: "withdrawn", pulled: true }));
    });
}
