import { Bot } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Comment } from "../../../capabilities/clax/protocol/wire.ts";
import { renderMarkdown } from "./markdown.ts";

const minuteMs = 60_000;

function Markdown({ text }: { text: string }): VNode {
  const html = useMemo(() => renderMarkdown(text), [text]);
  return <div class="markdown" dangerouslySetInnerHTML={{ __html: html }} />;
}

export function RelativeTime({ timestamp }: { timestamp: string }): VNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), minuteMs);
    return () => clearInterval(timer);
  }, []);

  const date = new Date(timestamp);
  return (
    <time class="muted" dateTime={timestamp} title={date.toLocaleString()}>
      {formatRelativeTime(date, now)}
    </time>
  );
}

function formatRelativeTime(date: Date, now: number): string {
  const minutes = Math.floor((now - date.getTime()) / minuteMs);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return date.toLocaleDateString(undefined, { dateStyle: "medium" });
}

interface CommentItemProps {
  comment: Comment;
  controls?: ComponentChildren;
  /** Displayed instead of the comment's body. */
  children?: ComponentChildren;
}

/** A comment of a thread or of a report. */
export function CommentItem({ comment, controls, children }: CommentItemProps): VNode {
  const { author_kind, author_name, body, created_at, edited_at } = comment;
  return (
    <li class="comment">
      <span class={`avatar ${author_kind}`} aria-hidden="true">
        {author_kind === "agent" ? <Bot /> : [...author_name][0]}
      </span>
      <p class="row">
        <strong class="truncate">{author_name}</strong>
        {author_kind === "agent" && <span class="chip">agent</span>}
        <RelativeTime timestamp={created_at} />
        {edited_at && <span class="muted">edited</span>}
        {controls}
      </p>
      {children ?? <Markdown text={body} />}
    </li>
  );
}
