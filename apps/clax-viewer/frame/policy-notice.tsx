import { Globe, TriangleAlert } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type PagePolicy, type PageProblem, problemLabels } from "../../../capabilities/clax/protocol/page-policy.ts";
import { formatCount } from "../../../capabilities/clax/protocol/text.ts";
import type { Artifact } from "../../../capabilities/clax/protocol/wire.ts";
import { requestApi } from "../state/api.ts";
import { ActionButton } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { findBlockedOrigin, postProblems, usePageProblems } from "./use-page-problems.ts";

interface PolicyNoticeProps {
  artifact: Artifact;
  origin: string;
  version: number;
}

const listBlockedOrigins = (artifact: Artifact, problems: PageProblem[]): string[] =>
  problems.flatMap((problem) => findBlockedOrigin(artifact, problem) ?? []);

function summarizeProblems(artifact: Artifact, problems: PageProblem[]): string | undefined {
  const blockedOrigins = listBlockedOrigins(artifact, problems);
  if (artifact.unrestricted_requested) return "The agent asks you to let this page use any site";
  const otherCount = problems.length - blockedOrigins.length;
  const suffix = otherCount > 0 ? `, and ${formatCount(otherCount, "other problem")}` : "";
  if (blockedOrigins.length > 0) return `Blocked requests to ${blockedOrigins.join(", ")}${suffix}`;
  return problems[0] && `This page has ${problems.length === 1 ? "a problem" : `${problems.length} problems`}`;
}

function summarizePolicy({ content_security_policy, allowed_origins = [] }: PagePolicy): string | undefined {
  if (content_security_policy === "unrestricted") return "This page can use any site";
  return allowed_origins.length > 0 ? `This page can use ${allowed_origins.join(", ")}` : undefined;
}

/** Shows the page's problems and what it may load. Change `key` when the page reloads under another policy. */
export function PolicyNotice({ artifact, origin, version }: PolicyNoticeProps): VNode | null {
  const problems = usePageProblems(artifact, origin, version);
  // The dialog shows a snapshot, so that the page cannot add an origin just before the user allows the list.
  const [reviewedProblems, setReviewedProblems] = useState<PageProblem[]>();
  const warning = summarizeProblems(artifact, problems);
  const summary = warning ?? summarizePolicy(artifact);
  if (!summary) return null;
  return (
    <>
      <p class={warning ? "banner warning" : "banner"} role="status">
        {warning ? <TriangleAlert /> : <Globe />}
        <span class="grow truncate">{summary}</span>
        <button type="button" class="tertiary" onClick={() => setReviewedProblems(problems)}>
          Review
        </button>
      </p>
      {reviewedProblems && (
        <Dialog title="Page problems and access" close={() => setReviewedProblems(undefined)}>
          {reviewedProblems.length > 0 && <ProblemList {...{ artifact, version }} problems={reviewedProblems} />}
          <PolicyControls artifact={artifact} blockedOrigins={listBlockedOrigins(artifact, reviewedProblems)} />
        </Dialog>
      )}
    </>
  );
}

function ProblemList({
  artifact,
  version,
  problems,
}: {
  artifact: Artifact;
  version: number;
  problems: PageProblem[];
}): VNode {
  const [outcome, setOutcome] = useState<string>();
  async function sendProblems(): Promise<void> {
    const { watchers } = await postProblems(artifact, version, problems, true);
    setOutcome(watchers > 0 ? "Sent." : "No agent is watching this page.");
  }
  return (
    <section class="page-access">
      {problems.map(({ kind, text }) => (
        <p key={text}>
          <span class="muted">{problemLabels[kind]}</span> <code>{text}</code>
        </p>
      ))}
      {version === artifact.current_version && (
        <p class="row">
          <ActionButton action={sendProblems}>Send problems to agent</ActionButton>
          <span role="status">{outcome}</span>
        </p>
      )}
    </section>
  );
}

function PolicyControls({ artifact, blockedOrigins }: { artifact: Artifact; blockedOrigins: string[] }): VNode {
  const { id, allowed_origins: allowedOrigins = [], content_security_policy, unrestricted_requested } = artifact;
  const renderButton = (label: string, policy: PagePolicy): VNode => (
    <ActionButton action={() => requestApi("PATCH", `/api/artifacts/${id}/policy`, policy)}>{label}</ActionButton>
  );
  const renderRow = (subject: string, ...buttons: VNode[]): VNode => (
    <p key={subject} class="row">
      <strong class="grow">{subject}</strong>
      {buttons}
    </p>
  );
  return (
    <section class="page-access">
      {blockedOrigins.map((origin) =>
        renderRow(origin, renderButton("Allow", { allowed_origins: [...allowedOrigins, origin] })),
      )}
      {allowedOrigins.map((origin) =>
        renderRow(
          origin,
          renderButton("Block", { allowed_origins: allowedOrigins.filter((other) => other !== origin) }),
        ),
      )}
      {unrestricted_requested &&
        renderRow(
          "Any site",
          renderButton("Decline", { content_security_policy: "self" }),
          renderButton("Allow any site", { content_security_policy: "unrestricted" }),
        )}
      {content_security_policy === "unrestricted" &&
        renderRow("Any site", renderButton("Block", { content_security_policy: "self" }))}
      <p class="muted">
        An allowed site can run scripts in every version of this page, and can receive its content and documents.
      </p>
    </section>
  );
}
