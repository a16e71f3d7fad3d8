import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Report, ReportState } from "../../../capabilities/clax/protocol/wire.ts";
import { appendOwnerProof, requestApi } from "../state/api.ts";
import { Clip } from "../ui/clip.tsx";
import { ActionButton } from "../ui/controls.tsx";
import { BodyField, Form } from "../ui/form.tsx";
import { CommentItem } from "../ui/text.tsx";

const stateChips: Record<ReportState, { label: string; colour: string }> = {
  open: { label: "Open", colour: "blue" },
  claimed: { label: "Claimed", colour: "purple" },
  fix_proposed: { label: "Fix proposed", colour: "orange" },
  verified: { label: "Verified", colour: "green" },
  resolved: { label: "Resolved", colour: "gray" },
};

const reasonLabels: Record<string, string> = {
  fixed: "Fixed",
  duplicate: "Duplicate",
  wontfix: "Won't fix",
  cannot_reproduce: "Cannot reproduce",
  other: "Other",
};

export function ReportCard({ report }: { report: Report }): VNode {
  const { id, queue_id, artifact, state, claim, comments, has_clip, fixes } = report;
  const url = `/api/queues/${queue_id}/reports/${id}`;
  const postAction = (action: string, body: object = {}): Promise<unknown> =>
    requestApi("POST", `${url}/${action}`, body);
  const [reason, setReason] = useState("fixed");
  const [recipients, setRecipients] = useState<string[]>();
  const fix = fixes?.at(-1);

  const reopenButton = state !== "open" && state !== "claimed" && (
    <button type="submit" name="reopen">
      Reopen with this
    </button>
  );
  async function submitReply(fields: FormData): Promise<void> {
    const action = fields.has("reopen") ? "reopen" : "comments";
    const body = { body: fields.get("body") };
    setRecipients((await requestApi<{ recipients?: string[] }>("POST", `${url}/${action}`, body)).recipients);
  }

  return (
    <article class="card stack" aria-label={artifact.title}>
      <div class="row wrap">
        <h2 class="grow">{artifact.title}</h2>
        {claim && <span class="working">{claim.holder_name} is working on it</span>}
        <span class="chip" data-colour={stateChips[state].colour}>
          {stateChips[state].label}
          {state === "resolved" && `: ${reasonLabels[report.resolve_reason ?? "other"]}`}
        </span>
      </div>
      <ExternalLink label="Reported at" url={artifact.url} />
      {has_clip && <Clip url={appendOwnerProof(`${url}/clip`)} />}
      <ol class="stack">
        {comments.map((comment) => (
          <CommentItem key={comment.id} comment={comment} />
        ))}
      </ol>
      <ExternalLink label="The fix" url={fix?.url} />
      <ExternalLink label="Try it at" url={fix?.verify_url} />
      {recipients && (
        <p class="muted" role="status">
          {describeRecipients(recipients, report)}
        </p>
      )}
      <Form
        action="Reply"
        unsent={{ key: `reply:${id}`, subject: `Reply to the report “${artifact.title}”` }}
        class="reply"
        extraButtons={reopenButton}
        submit={submitReply}
      >
        <BodyField label="Reply" placeholder={reopenButton ? "Reply, or say why it should be reopened…" : undefined} />
      </Form>
      {report.status === "open" && (
        <div class="row wrap">
          {state === "fix_proposed" && (
            <ActionButton variant="primary" action={() => postAction("verify")}>
              The fix works
            </ActionButton>
          )}
          {claim && <ActionButton action={() => postAction("release")}>End the claim</ActionButton>}
          <span class="grow" />
          <select aria-label="Reason" value={reason} onChange={(event) => setReason(event.currentTarget.value)}>
            {Object.entries(reasonLabels).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
          <ActionButton action={() => postAction("resolve", { reason })}>Resolve</ActionButton>
        </div>
      )}
    </article>
  );
}

function describeRecipients(names: string[], { state }: Report): string {
  if (names.length > 0) return `Your reply was sent to ${names.join(", ")}.`;
  const remedy = state === "open" ? "Ask Pi to watch this queue." : "Reopen the report to notify the queue's watchers.";
  return `Your reply is saved, but no agent received it. ${remedy}`;
}

function ExternalLink({ label, url }: { label: string; url: string | null | undefined }): VNode | null {
  if (!url || !/^https?:\/\//i.test(url)) return null;
  return (
    <p class="muted truncate">
      {label}{" "}
      <a href={url} target="_blank" rel="noopener noreferrer">
        {url}
      </a>
    </p>
  );
}
