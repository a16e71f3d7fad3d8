import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Thread } from "../../../capabilities/clax/protocol/wire.ts";
import { requestApi } from "../state/api.ts";
import { useAppState } from "../state/app-state.ts";
import type { PendingComment } from "../state/pending-comment.ts";
import type { ReviewState } from "../state/review-state.ts";
import { discardUnsentInput, getUnsentText } from "../state/unsent-input.ts";
import { Clip } from "../ui/clip.tsx";
import { BodyField, Form } from "../ui/form.tsx";
import { sendThread } from "./thread-card.tsx";

interface ComposerProps {
  artifactId: string;
  pendingComment: PendingComment;
  review: ReviewState;
  to: string | undefined;
}

/**
 * The only component that creates threads. It displays all page-supplied anchor data, because the agent will read it.
 */
export function Composer({ artifactId, pendingComment, review, to }: ComposerProps): VNode {
  const { anchor, version, clip } = pendingComment;
  const card = useRef<HTMLElement>(null);
  const { runUserAction } = useAppState();
  const unsent = { key: `comment:${artifactId}`, subject: "New comment" };
  const clipUrl = useObjectUrl(clip);
  useLayoutEffect(() => card.current?.querySelector("textarea")?.focus(), [pendingComment]);

  async function submit(fields: FormData): Promise<void> {
    const shouldSend = !fields.has("save-only");
    fields.delete("save-only");
    fields.set("anchor", JSON.stringify(anchor));
    fields.set("version", String(version));
    const png = await clip;
    if (png) fields.set("clip", png, "clip.png");

    const { thread } = await requestApi<{ thread: Thread }>("POST", `/api/artifacts/${artifactId}/threads`, fields);
    review.composeComment(null);
    review.selectThread(thread);
    // The comment is stored, so a failure to send it must not leave its text in the form.
    if (shouldSend && !thread.sent_to_agent) void runUserAction(() => sendThread(thread, to));
  }

  function cancelComment(): void {
    if (getUnsentText(unsent.key) && !confirm("Discard this comment?")) return;
    discardUnsentInput(unsent.key);
    review.composeComment(null);
  }

  const extraButtons = (
    <>
      <button type="button" class="tertiary" onClick={cancelComment}>
        Cancel
      </button>
      <button type="submit" name="save-only">
        Save
      </button>
    </>
  );
  return (
    <section
      ref={card}
      class="card stack selected"
      aria-label="New comment"
      onLoadCapture={() => card.current?.scrollIntoView({ block: "end" })}
    >
      <p class="muted">
        {anchor.kind === "artifact" ? (
          "On the whole page"
        ) : (
          <>
            {anchor.kind === "area" && "An area in "}
            <code>{anchor.selector}</code>
          </>
        )}
      </p>
      {anchor.kind !== "artifact" && anchor.quote && <blockquote>{anchor.quote}</blockquote>}
      {clipUrl && <Clip url={clipUrl} />}
      <Form
        action="Send to agent"
        extraButtons={extraButtons}
        unsent={unsent}
        submit={submit}
        onEscape={() => review.composeComment(null)}
      >
        <BodyField label="Your comment" placeholder="What should change?" />
      </Form>
    </section>
  );
}

function useObjectUrl(blobPromise: Promise<Blob | null>): string | null {
  const [url, setUrl] = useState<string | null>(null);
  useEffect(() => {
    const urlPromise = blobPromise.then((blob) => blob && URL.createObjectURL(blob));
    setUrl(null);
    void urlPromise.then(setUrl);
    return () => void urlPromise.then((staleUrl) => staleUrl && URL.revokeObjectURL(staleUrl));
  }, [blobPromise]);
  return url;
}
