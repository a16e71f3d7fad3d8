import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Question } from "../../../capabilities/clax/protocol/wire.ts";
import { useLiveQuery } from "../state/hooks.ts";
import { QuestionCard } from "./question-card.tsx";

/** Shows a page's open questions. One that closes stays until it is dismissed, to show whether it was delivered. */
export function PageQuestions({ open }: { open: Question[] }): VNode {
  const [shownIds, setShownIds] = useState(new Set<string>());
  const openIds = new Set(open.map(({ id }) => id));
  useLayoutEffect(() => void (openIds.isSubsetOf(shownIds) || setShownIds(shownIds.union(openIds))));
  const { data } = useLiveQuery<{ questions: Question[] }>("/api/questions?status=closed", { on: ["question"] });
  const closed = data?.questions.filter(({ id }) => shownIds.has(id) && !openIds.has(id)) ?? [];

  return (
    <>
      {open.map((question) => (
        <QuestionCard key={question.id} question={question} />
      ))}
      {closed.map((question) => (
        <QuestionCard
          key={question.id}
          question={question}
          dismiss={() => setShownIds(shownIds.difference(new Set([question.id])))}
        />
      ))}
    </>
  );
}
