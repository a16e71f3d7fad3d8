import type { Arguments } from "../manifest.types.ts";
import { requestApproval, waitForApproval } from "../questions/approvals.ts";
import { askQuestion, describeQuestion, pollQuestion, withdrawQuestion } from "../questions/questions.ts";
import { validateUlid } from "../session/validate-ulid.ts";
import { throwInvalidArgs } from "../transport/errors.ts";
import { clampWaitSeconds } from "../transport/timeouts.ts";
import { defineTool } from "./define-tool.ts";

function validateArguments(args: Arguments["ask"]): void {
  const { questions, question_id, approval, approval_id, url_or_id, thread_id } = args;
  if ([questions, question_id, approval, approval_id].filter((mode) => mode !== undefined).length !== 1) {
    throwInvalidArgs("Give exactly one of questions, question_id, approval and approval_id.");
  }
  if (args.cancel && question_id === undefined) throwInvalidArgs("cancel needs question_id.");
  if (!questions && (url_or_id !== undefined || args.in_terminal))
    throwInvalidArgs("url_or_id and in_terminal need questions.");
  if (thread_id !== undefined && url_or_id === undefined) throwInvalidArgs("thread_id needs questions and url_or_id.");
  for (const [name, id] of Object.entries({ question_id, approval_id, thread_id })) {
    if (id !== undefined) validateUlid(name, id);
  }
}

export default defineTool<"ask">(async (args, call) => {
  validateArguments(args);
  const { question_id, approval, approval_id, cancel } = args;
  const waitSeconds = clampWaitSeconds(args.timeout_s);
  if (approval) return requestApproval(call, approval, waitSeconds);
  if (approval_id) return waitForApproval(call, approval_id, waitSeconds);
  if (!question_id) return describeQuestion(call, await askQuestion(call, args, waitSeconds));
  return describeQuestion(
    call,
    await (cancel ? withdrawQuestion(call, question_id) : pollQuestion(call, question_id, waitSeconds)),
  );
});
