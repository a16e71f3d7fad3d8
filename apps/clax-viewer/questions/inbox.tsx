import { Inbox as InboxIcon } from "lucide-preact";
import type { VNode } from "preact";
import type { Question } from "../../../capabilities/clax/protocol/wire.ts";
import { useLiveQuery, useTitle } from "../state/hooks.ts";
import { EmptyState } from "../ui/controls.tsx";
import { getAnswerKey, QuestionCard } from "./question-card.tsx";
import { UnsentList } from "./unsent-list.tsx";

export function Inbox({ open }: { open: Question[] }): VNode {
  const { data } = useLiveQuery<{ questions: Question[] }>("/api/questions?status=closed&limit=20", {
    on: ["question"],
  });
  const closed = data?.questions ?? [];
  const renderCard = (question: Question): VNode => <QuestionCard key={question.id} question={question} linksToPage />;
  useTitle("Inbox");

  return (
    <div class="stack column">
      <h1>Inbox</h1>
      {open.length === 0 && (
        <EmptyState icon={InboxIcon} title="No questions are waiting">
          When an agent needs a decision from you, it asks here.
        </EmptyState>
      )}
      {open.map(renderCard)}
      <UnsentList displayedKeys={open.filter(({ in_terminal }) => !in_terminal).map(({ id }) => getAnswerKey(id))} />
      {closed.length > 0 && <h2 class="muted">Earlier</h2>}
      {closed.map(renderCard)}
    </div>
  );
}
