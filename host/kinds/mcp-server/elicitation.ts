import type { ElicitRequestParams, ElicitResult } from "@modelcontextprotocol/client";
import { toPrintable, toSingleLine } from "../../base/format.ts";
import { validateSchema } from "../../base/schema.ts";
import { truncateText } from "../../base/truncate.ts";
import {
  createDialogState,
  type DialogContext,
  type DialogState,
  readTextInPages,
  selectInPages,
} from "../../pi/paged-dialogs.ts";
import { openBrowser } from "../../process/open-browser.ts";
import { isSecureUrl } from "./secure-url.ts";

export type Elicit = (request: ElicitRequestParams, signal: AbortSignal) => Promise<ElicitResult>;

type FieldValue = NonNullable<ElicitResult["content"]>[string];

interface Choices {
  enum?: string[];
  enumNames?: string[];
  oneOf?: { const: string; title: string }[];
  anyOf?: { const: string; title: string }[];
}

interface Field extends Choices {
  type: string;
  title?: string;
  description?: string;
  default?: FieldValue;
  items?: Choices;
}

interface Question {
  name: string;
  label: string;
  field: Field;
  isRequired: boolean;
  /** The field's default, until the user has answered. */
  value: FieldValue | undefined;
  isAnswered?: boolean;
}

/** Both functions throw `DialogCancelled` if the user closes the dialog. */
interface Prompter {
  selectOption<Value>(title: string, options: [label: string, value: Value][], state?: DialogState): Promise<Value>;
  readText(title: string, shortTitle: string): Promise<string>;
}

class DialogCancelled extends Error {}

const maxTextChars = 2000;
const maxLabelChars = 60;

const limitText = (text: string): string =>
  text.length <= maxTextChars
    ? text
    : `${truncateText(text, maxTextChars)}… [cut at ${maxTextChars} of ${text.length} characters]`;

function createPrompter(ctx: DialogContext, heading: string, signal: AbortSignal): Prompter {
  const formatTitle = (title: string): string => `${heading}\n${toPrintable(title)}`;
  function assertAnswered(answer: string | undefined): string {
    if (answer === undefined || signal.aborted) throw new DialogCancelled();
    return answer;
  }
  return {
    async selectOption(title, options, state) {
      // Pi returns the label, so the number keeps equal labels distinct.
      const labels = options.map(([label], index) => `${index + 1}. ${toPrintable(label)}`);
      const label = await selectInPages(ctx, formatTitle(title), labels, { signal, state });
      const option = options[labels.indexOf(assertAnswered(label))];
      if (!option) throw new DialogCancelled();
      return option[1];
    },
    readText: async (title, shortTitle) =>
      assertAnswered(await readTextInPages(ctx, formatTitle(title), formatTitle(shortTitle), { signal })),
  };
}

const listChoices = ({ enum: values, enumNames, oneOf, anyOf }: Choices): [string, string][] | undefined =>
  values?.map((value, index) => [enumNames?.[index] ?? value, value]) ??
  (oneOf ?? anyOf)?.map((choice) => [choice.title, choice.const]);

async function selectMany(
  prompter: Prompter,
  title: string,
  { field, value: initialValues }: Question,
): Promise<string[]> {
  const selected = new Set(initialValues as string[] | undefined);
  const state = createDialogState();
  for (;;) {
    const options = (listChoices(field.items ?? {}) ?? []).map(([label, value]): [string, string] => [
      `[${selected.has(value) ? "x" : " "}] ${label}`,
      value,
    ]);
    const value = await prompter.selectOption<string | undefined>(title, [["Done", undefined], ...options], state);
    if (value === undefined) return [...selected];
    if (!selected.delete(value)) selected.add(value);
  }
}

/** An empty input keeps `question.value`. */
async function readValue(prompter: Prompter, question: Question, errorText: string): Promise<Question["value"]> {
  const { name, label, field, isRequired, value, isAnswered } = question;
  const title = errorText + limitText([field.title ?? name, field.description ?? []].flat().join(": "));
  if (field.type === "array") {
    const values = await selectMany(prompter, title, question);
    return values.length > 0 || isRequired || value ? values : undefined;
  }
  const choices: [string, FieldValue | undefined][] | undefined =
    field.type === "boolean" ? Object.entries({ Yes: true, No: false }) : listChoices(field);
  const valueHint = ` (${isAnswered ? "current" : "default"}: ${toSingleLine(String(value), maxLabelChars)})`;
  const hint = value === undefined ? (isRequired ? "" : " (optional)") : valueHint;
  if (choices) {
    if (!isRequired && value === undefined) choices.push(["Leave empty", undefined]);
    const currentFirst = choices.toSorted((a, b) => Number(b[1] === value) - Number(a[1] === value));
    return prompter.selectOption(title + hint, currentFirst);
  }
  const text = await prompter.readText(title + hint, errorText + label + hint);
  if (text.trim() === "") return value;
  return field.type === "string" ? text : Number(text);
}

const toContent = (questions: Question[]): ElicitResult["content"] =>
  Object.fromEntries(questions.flatMap(({ name, value }) => (value === undefined ? [] : [[name, value]])));

/** Asks until the answer is valid, and only then stores it in `question`. */
async function askQuestion(prompter: Prompter, question: Question): Promise<void> {
  const { name, field, isRequired } = question;
  const schema = { type: "object", properties: { [name]: field }, required: isRequired ? [name] : [] };
  for (let errorText = ""; ;) {
    const value = await readValue(prompter, question, errorText);
    const [error] = validateSchema(schema, toContent([{ ...question, value }]));
    if (!error) return void Object.assign(question, { value, isAnswered: true });
    errorText = `${value === undefined ? "A value is required." : error.cause}\n`;
  }
}

/** Changes or clears one answer. Closing a dialog keeps the answer. */
async function editAnswer(prompter: Prompter, questions: Question[]): Promise<void> {
  type Action = [label: string, run: () => unknown];
  const edits = questions.map((question): Action => [question.label, () => askQuestion(prompter, question)]);
  const removals = questions
    .filter(({ isRequired, value }) => !isRequired && value !== undefined)
    .map((question): Action => [`Clear ${question.label}`, () => Object.assign(question, { value: undefined })]);
  try {
    const runAction = await prompter.selectOption("Edit which field?", [...edits, ...removals]);
    await runAction();
  } catch (error) {
    if (!(error instanceof DialogCancelled)) throw error;
  }
}

/** Reads every field, and then lets the user review the answer and edit any field. */
async function readForm(prompter: Prompter, fields: [string, Field][], required: string[]): Promise<ElicitResult> {
  const questions = fields.map(([name, field]): Question => {
    const label = toSingleLine(field.title ?? name, maxLabelChars);
    return { name, label, field, isRequired: required.includes(name), value: field.default };
  });
  for (const question of questions) await askQuestion(prompter, question);
  for (;;) {
    const review = questions.map(({ label, value }) => `${label}: ${JSON.stringify(value) ?? "(empty)"}`).join("\n");
    const action = await prompter.selectOption(
      review,
      Object.entries({ Send: "accept", Decline: "decline", Edit: "edit" }),
    );
    if (action === "accept") return { action, content: toContent(questions) };
    if (action === "decline") return { action };
    await editAnswer(prompter, questions);
  }
}

async function runDialogs(request: ElicitRequestParams, prompter: Prompter): Promise<ElicitResult> {
  const confirmRequest = (text: string, label: string): Promise<boolean> =>
    prompter.selectOption(text, Object.entries({ [label]: true, Decline: false }));
  const message = limitText(request.message);
  if (request.mode === "url") {
    const url = URL.parse(request.url);
    if (!url || !isSecureUrl(url) || !(await confirmRequest(`${message}\n${url.href}`, `Open ${url.host}`)))
      return { action: "decline" };
    await openBrowser(url.href);
    return { action: "accept" };
  }
  const { properties, required = [] } = request.requestedSchema;
  const fields = Object.entries(properties as Record<string, Field>);
  if (!(await confirmRequest(message, fields.length > 0 ? "Answer" : "Accept"))) return { action: "decline" };
  return fields.length > 0 ? readForm(prompter, fields, required) : { action: "accept", content: {} };
}

/** Pi shows one dialog at a time, so the requests of all servers wait in one queue. */
let lastRequest: Promise<unknown> = Promise.resolve();

/** Returns the handler that answers the server's elicitation requests through Pi's dialogs. */
export const createElicit =
  (serverId: string, ctx: DialogContext): Elicit =>
  (request, signal) => {
    const result = lastRequest
      .then(() => runDialogs(request, createPrompter(ctx, `MCP server "${serverId}" asks:`, signal)))
      .catch((error: unknown) =>
        error instanceof DialogCancelled ? { action: "cancel" as const } : Promise.reject(error),
      );
    lastRequest = result.catch(() => undefined);
    return result;
  };
