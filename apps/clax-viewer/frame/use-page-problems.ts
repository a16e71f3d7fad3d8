import { useEffect, useState } from "preact/hooks";
import {
  isOriginAllowed,
  type PageProblem,
  parseExternalOrigin,
  problemLimits,
} from "../../../capabilities/clax/protocol/page-policy.ts";
import type { Artifact } from "../../../capabilities/clax/protocol/wire.ts";
import { requestApi } from "../state/api.ts";
import { usePageMessages } from "./use-page-messages.ts";

const reportDelayMs = 300;

/** Returns the origin that the user could allow in order to fix `problem`. */
export function findBlockedOrigin(artifact: Artifact, { kind, text }: PageProblem): string | undefined {
  const origin = kind === "error" ? undefined : parseExternalOrigin(text, location.port);
  return origin && !isOriginAllowed(artifact, origin) ? origin : undefined;
}

export const postProblems = (
  artifact: Artifact,
  version: number,
  problems: PageProblem[],
  send = false,
): Promise<{ watchers: number }> =>
  requestApi("POST", `/api/artifacts/${artifact.id}/problems`, { version, problems, send });

/** Collects the distinct problems that pages on `origin` report, up to the limit, and passes them to the server. */
export function usePageProblems(artifact: Artifact, origin: string, version: number): PageProblem[] {
  const [problems, setProblems] = useState<PageProblem[]>([]);
  // The requests to one blocked origin count as one problem, so that they leave room for the others.
  const getProblemKey = (problem: PageProblem): string => findBlockedOrigin(artifact, problem) ?? problem.text;

  usePageMessages(origin, (message) => {
    if (message.type !== "problem") return;
    const problem: PageProblem = {
      kind: findBlockedOrigin(artifact, message) ? "blocked" : message.kind,
      text: message.text,
    };
    setProblems((current) =>
      current.length >= problemLimits.count || current.map(getProblemKey).includes(getProblemKey(problem))
        ? current
        : [...current, problem],
    );
  });
  useEffect(() => {
    if (problems.length === 0) return;
    // If the request fails, the notice still shows the problems and offers to send them.
    const timer = setTimeout(() => postProblems(artifact, version, problems).catch(() => undefined), reportDelayMs);
    return () => clearTimeout(timer);
  }, [problems]);
  return problems;
}
