import type { ImagePart } from "../session/tool-call.ts";
import type { ResponseBody, ResponseFields } from "../transport/responses.ts";
import { readClipImages } from "./clips.ts";

/** The feedback from one poll. The server generates `text`, and quotes all user content in it. */
export interface FeedbackBatch extends Pick<ResponseFields, "feedback" | "answers" | "withheld" | "notes"> {
  text: string;
  images: ImagePart[];
}

export type FeedbackPage = Omit<FeedbackBatch, "images">;

/** The size of the feedback in one message or tool result, unless a single comment is larger. */
export const maxPageLength = 16_000;

/** A tool result has each comment twice: in the text and in the JSON. */
export const measurePage = ({ text, feedback }: FeedbackPage): number => text.length + JSON.stringify(feedback).length;

const createEmptyPage = (): FeedbackPage => ({ text: "", feedback: [], answers: [], withheld: [], notes: [] });

/** Splits a poll's response into pages of about `maxPageLength`. Returns no page if the response is empty. */
export function paginateFeedback(response: ResponseBody): FeedbackPage[] {
  const { feedback = [], answers = [], withheld = [], notes = [] } = response;
  if (!response.text && [feedback, answers, withheld, notes].every((list) => list.length === 0)) return [];
  let page = createEmptyPage();
  const pages = [page];
  let itemIndex = 0;
  // The text has one paragraph for each comment, in the order of `feedback`. User content is quoted on one line.
  for (const paragraph of (response.text ?? "").split("\n\n")) {
    const item = feedback[itemIndex];
    if (item && paragraph.includes(item.thread_id)) {
      if (measurePage(page) >= maxPageLength) {
        page = createEmptyPage();
        pages.push(page);
      }
      page.feedback.push(item);
      itemIndex++;
    }
    page.text += page.text ? `\n\n${paragraph}` : paragraph;
  }
  Object.assign(page, { feedback: [...page.feedback, ...feedback.slice(itemIndex)], answers, withheld, notes });
  return pages;
}

export const attachClipImages = async (page: FeedbackPage): Promise<FeedbackBatch> => ({
  ...page,
  images: await readClipImages(page.feedback),
});

export const getCommentIds = ({ feedback }: FeedbackPage): string[] => feedback.map(({ comment_id }) => comment_id);

export const mergeBatches = (batches: FeedbackBatch[]): FeedbackBatch => ({
  feedback: batches.flatMap(({ feedback }) => feedback),
  answers: batches.flatMap(({ answers }) => answers),
  withheld: batches.flatMap(({ withheld }) => withheld),
  notes: batches.flatMap(({ notes }) => notes),
  images: batches.flatMap(({ images }) => images),
  text: batches.flatMap(({ text }) => text || []).join("\n\n"),
});
