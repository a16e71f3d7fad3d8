import { MessageSquarePlus } from "lucide-preact";
import { Fragment, type VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Artifact, Draft } from "../../../capabilities/clax/protocol/wire.ts";
import { encodePath } from "../shared/encode-path.ts";
import type { Point } from "../shared/page-messages.ts";
import type { PageAnchor, Pin, ViewerMessage } from "../shared/viewer-messages.ts";
import { requestApi } from "../state/api.ts";
import { useAppState } from "../state/app-state.ts";
import { useServerEvents } from "../state/hooks.ts";
import type { ReviewState } from "../state/review-state.ts";
import { PolicyNotice } from "./policy-notice.tsx";
import { usePageMessages } from "./use-page-messages.ts";
import { usePageRequests } from "./use-page-requests.ts";

/** Omits `allow-top-navigation`, with which a page could replace the viewer with a spoofed one. */
const sandbox =
  "allow-scripts allow-same-origin allow-forms allow-modals allow-downloads allow-pointer-lock allow-popups allow-popups-to-escape-sandbox";

interface PageFrameProps {
  artifact: Artifact;
  origin: string;
  version: number;
  /** Displayed instead of `version`. */
  draft?: Draft;
  file: string;
  pins: Pin[];
  highlight: PageAnchor | null;
  review: ReviewState;
}

/** Loads `file` on mount; later navigation is the page's own. Change `key` to load another version or file. */
export function PageFrame(props: PageFrameProps): VNode {
  const { artifact, origin, version, draft } = props;
  // A policy applies only to a newly loaded document.
  const policyKey = [artifact.content_security_policy === "unrestricted", ...(artifact.allowed_origins ?? [])].join();
  return (
    <Fragment key={policyKey}>
      {!draft && <PolicyNotice {...{ artifact, origin, version }} />}
      <LoadedFrame {...props} />
    </Fragment>
  );
}

/** Returns the query and fragment of a link that opened in a new tab, which the server redirects to the viewer. */
function getLinkSuffix(): string {
  const query = new URLSearchParams(location.search).get("page_query");
  return `${query ? `?${query}` : ""}${location.hash}`;
}

function LoadedFrame({ artifact, origin, version, draft, file, pins, highlight, review }: PageFrameProps): VNode {
  const basePath = draft ? `/_clax/draft/${draft.agent}/${draft.token}/` : `/_clax/v/${version}/`;
  const { theme, runUserAction } = useAppState();
  const frame = useRef<HTMLIFrameElement>(null);
  const [source, setSource] = useState<string>();
  const [loadCount, setLoadCount] = useState(0);
  const [selectionEnd, setSelectionEnd] = useState<Point | null>(null);

  async function loadFrame(): Promise<void> {
    const { code } = await requestApi<{ code: string }>("POST", `/api/artifacts/${artifact.id}/site-code`);
    const next = basePath + encodePath(file) + getLinkSuffix();
    setSource((currentSource) => currentSource ?? `${origin}/_clax/enter?${new URLSearchParams({ code, next })}`);
  }
  useLayoutEffect(() => void runUserAction(loadFrame), []);
  useServerEvents({ on: ["ready"] }, () => source ?? runUserAction(loadFrame));

  const postToPage = (message: ViewerMessage): void => {
    if (loadCount > 0) frame.current?.contentWindow?.postMessage(message, origin);
  };
  useEffect(() => {
    const y = review.scrollByFile.get(file);
    if (y && loadCount === 1) postToPage({ type: "scroll", y });
  }, [loadCount]);
  useEffect(() => postToPage({ type: "theme", theme: theme.value }), [loadCount, theme.value]);
  useEffect(() => postToPage({ type: "pins", pins }), [loadCount, JSON.stringify(pins)]);
  useEffect(() => {
    postToPage({ type: "picking", on: review.isPicking, areaOnly: review.isPickingArea });
    if (!review.isPicking) return;
    frame.current?.focus();
    return () => frame.current?.blur();
  }, [loadCount, review.isPicking, review.isPickingArea]);
  useEffect(() => postToPage({ type: "highlight", anchor: highlight }), [loadCount, JSON.stringify(highlight)]);
  usePageRequests(artifact, origin);

  usePageMessages(origin, (message, event) => {
    if (event.source !== frame.current?.contentWindow) return;
    if (message.type === "selection") return setSelectionEnd(message.end);
    if (message.type === "ready") setLoadCount((count) => count + 1);
    review.handlePageMessage(message, { version, file });
  });

  return (
    <div class="frame">
      {source && (
        <iframe ref={frame} src={source} title={artifact.title} sandbox={sandbox} allow="clipboard-write; fullscreen" />
      )}
      {selectionEnd && !review.isPicking && (
        <button
          type="button"
          class="primary selection-button"
          style={{ "--x": `${selectionEnd.x}px`, "--y": `${selectionEnd.y}px` }}
          onClick={() => review.setPicking(true)}
        >
          <MessageSquarePlus /> Comment on selection
        </button>
      )}
    </div>
  );
}
