import * as v from "valibot";
import type { Answer, Prompt } from "../../../capabilities/clax/protocol/wire.ts";
import { throwHttpError } from "../http/errors.ts";
import { createNonBlankTextSchema, createTextSchema, parseInput } from "../schemas.ts";
import { hasDuplicates } from "../text.ts";

const optionSchema = v.strictObject({
  label: createNonBlankTextSchema(100),
  description: v.optional(createTextSchema(500)),
  preview: v.optional(createTextSchema(20_000)),
  recommended: v.optional(v.boolean()),
});

const optionsSchema = v.pipe(
  v.array(optionSchema),
  v.check(({ length }) => length !== 1 && length <= 4, "Expected 2 to 4 options, or none for free text"),
  v.check((options) => !hasDuplicates(options.map(({ label }) => label)), "Expected each label once"),
  v.check(
    (options) => options.filter(({ recommended }) => recommended).length <= 1,
    "Expected at most one recommended option",
  ),
);

const promptsSchema = v.pipe(
  v.array(
    v.pipe(
      v.strictObject({
        question: createNonBlankTextSchema(2000),
        header: createNonBlankTextSchema(12),
        options: v.nullish(optionsSchema, []),
        multi_select: v.nullish(v.boolean(), false),
        other: v.nullish(v.boolean(), true),
      }),
      v.check(({ multi_select, options }) => !multi_select || options.length > 0, "multi_select requires options"),
    ),
  ),
  v.check(({ length }) => length >= 1 && length <= 4, "Expected 1 to 4 questions"),
  v.check((prompts) => !hasDuplicates(prompts.map(({ question }) => question)), "Expected each question once"),
);

const answersSchema = v.array(
  v.strictObject({
    selected: v.nullish(v.array(v.string()), []),
    text: v.pipe(
      v.nullish(v.string(), ""),
      v.trim(),
      createTextSchema(10_000),
      v.transform((text) => text || null),
    ),
  }),
);

export const parsePrompts = (value: unknown): Prompt[] =>
  parseInput(promptsSchema, value, "invalid_question", "questions");

export function parseAnswers(prompts: Prompt[], value: unknown): Answer[] {
  const answers = parseInput(answersSchema, value, "invalid_answer", "answers");
  if (answers.length !== prompts.length)
    throwHttpError(
      400,
      "invalid_answer",
      `answers has ${answers.length} items; expected ${prompts.length}, one for each question.`,
    );
  for (const [index, prompt] of prompts.entries()) {
    const error = answers[index] && findAnswerError(prompt, answers[index]);
    if (error) throwHttpError(400, "invalid_answer", `The answer to question ${index + 1} ${error}.`);
  }
  return answers;
}

function findAnswerError({ options, multi_select, other }: Prompt, { selected, text }: Answer): string | undefined {
  const choiceCount = selected.length + Number(text !== null);
  if (choiceCount === 0) return "is empty";
  if (hasDuplicates(selected) || !selected.every((choice) => options.some(({ label }) => label === choice)))
    return "must name each option at most once, by its label";
  if (text !== null && options.length > 0 && !other) return "must be among its options";
  return choiceCount > 1 && !multi_select ? "must be a single choice" : undefined;
}
