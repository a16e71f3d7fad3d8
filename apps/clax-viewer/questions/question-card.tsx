import { MessageCircleQuestion, X } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Answer, Question } from "../../../capabilities/clax/protocol/wire.ts";
import { requestApi } from "../state/api.ts";
import { useAppState } from "../state/app-state.ts";
import { getUnsentText } from "../state/unsent-input.ts";
import { ActionButton, IconButton } from "../ui/controls.tsx";
import { Form } from "../ui/form.tsx";
import { RelativeTime } from "../ui/text.tsx";
import { PromptFields, readAnswer } from "./prompt-fields.tsx";

interface QuestionCardProps {
  question: Question;
  linksToPage?: boolean;
  dismiss?: () => void;
}

export function QuestionCard({ question, linksToPage, dismiss }: QuestionCardProps): VNode {
  const { id, agent, artifact, thread, status, in_terminal, created_at } = question;
  const isLinkedTo = useAppState().url.value.searchParams.get("q") === id;
  const card = useRef<HTMLElement>(null);
  useEffect(() => void (isLinkedTo && card.current?.scrollIntoView({ block: "nearest" })), [isLinkedTo]);

  return (
    <article
      ref={card}
      class={isLinkedTo ? "card stack selected" : "card stack"}
      aria-label={`Question from ${agent.name}`}
    >
      <p class="row wrap">
        <MessageCircleQuestion class="accent-text" />
        <strong>{agent.name} asks</strong>
        {linksToPage && artifact && (
          <a href={thread ? `/a/${artifact.id}?thread=${thread.id}` : `/a/${artifact.id}`}>{artifact.title}</a>
        )}
        <span class="grow" />
        <RelativeTime timestamp={created_at} />
        {dismiss && <IconButton icon={X} label="Dismiss question" onClick={dismiss} />}
      </p>
      {status === "open" && !in_terminal ? <AnswerForm question={question} /> : <Summary question={question} />}
    </article>
  );
}

export const getAnswerKey = (questionId: string): string => `answer:${questionId}`;

function AnswerForm({ question: { id, questions } }: { question: Question }): VNode {
  const { errorMessage } = useAppState();
  const unsent = { key: getAnswerKey(id), subject: `Answer to “${questions[0]?.question}”` };
  useEffect(() => {
    const getScreenPath = (): string => location.pathname.split("/", 3).join("/");
    const screenPath = getScreenPath();
    const reportUnsentText = (): void => {
      if (getUnsentText(unsent.key) && getScreenPath() === screenPath)
        errorMessage.value = "The question was closed. What you typed is in the inbox, under Unsent text.";
    };
    // The question's event may arrive before the response to the user's own answer.
    return () => void setTimeout(reportUnsentText, 500);
  }, []);
  const url = `/api/questions/${id}`;
  const submit = (fields: FormData): Promise<unknown> =>
    requestApi("POST", `${url}/answer`, {
      answers: questions.map((prompt, index) => readAnswer(fields, prompt, index)),
    });
  const skipButton = (
    <ActionButton variant="tertiary" action={() => requestApi("POST", `${url}/decline`, {})}>
      Skip
    </ActionButton>
  );
  return (
    <Form action="Answer" unsent={unsent} extraButtons={skipButton} submit={submit}>
      {questions.map((prompt, index) => (
        <PromptFields key={prompt.question} prompt={prompt} index={index} />
      ))}
    </Form>
  );
}

const deliveryLabels = {
  pending: "Not delivered to the agent yet.",
  delivered: "Delivered to the agent.",
  agent_ended: "Not delivered: the agent's session has ended. It is delivered if that session is resumed.",
};

function Summary({ question: { id, status, questions, answers, delivery, pulled } }: { question: Question }): VNode {
  const formatAnswer = ({ selected, text }: Answer): string => (text ? [...selected, text] : selected).join(", ");
  return (
    <>
      {questions.map(({ question }, index) => (
        <div key={question}>
          <p>{question}</p>
          {answers?.[index] && <blockquote>{formatAnswer(answers[index])}</blockquote>}
        </div>
      ))}
      {status === "declined" && <p class="muted">You skipped this.</p>}
      {delivery && <p class="muted">{deliveryLabels[delivery]}</p>}
      {status === "withdrawn" && (
        <p class="muted">
          {pulled ? "You asked to answer this here." : "The agent withdrew this, or its session ended."}
        </p>
      )}
      {status === "open" && (
        <p class="row">
          <span class="muted grow">This is being asked in the terminal.</span>
          <ActionButton action={() => requestApi("POST", `/api/questions/${id}/pull`, {})}>Ask me here</ActionButton>
        </p>
      )}
    </>
  );
}
