import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Thread } from "../../../capabilities/clax/protocol/wire.ts";
import type { PageMessage } from "../shared/page-messages.ts";
import { loadPendingComment, type PendingComment, storePendingComment } from "./pending-comment.ts";
import { readStored, writeStored } from "./storage.ts";

/** UI state of an artifact's screen. Only user input and `handlePageMessage` change it, and it sends no requests. */
export interface ReviewState {
  file: string;
  /** How many times the viewer, rather than a link in the page, has changed `file`. */
  navigationCount: number;
  scrollByFile: Map<string, number>;
  isPicking: boolean;
  /** Whether every drag draws an area, also over text and by touch. */
  isPickingArea: boolean;
  isPanelOpen: boolean;
  pendingComment: PendingComment | null;
  selectedId: string | null;
  detachedIds: Set<string>;
  setPicking: (on: boolean, areaOnly?: boolean) => void;
  setPanelOpen: (open: boolean) => void;
  composeComment: (pendingComment: PendingComment | null) => void;
  selectThread: (thread: Thread) => void;
  handlePageMessage: (message: PageMessage, displayed: { version: number; file: string }) => void;
}

const clipTimeoutMs = 5000;

export function useReviewState(artifactId: string, initialFile: string): ReviewState {
  const [file, setFile] = useState(initialFile || "index.html");
  const [navigationCount, setNavigationCount] = useState(0);
  const scrollStorageKey = `clax-scroll:${artifactId}`;
  const scrollByFile = useMemo(() => new Map(readStored<[string, number][]>(sessionStorage, scrollStorageKey)), []);
  const [{ isPicking, isPickingArea }, setPickingMode] = useState({ isPicking: false, isPickingArea: false });
  const setPicking = (on: boolean, areaOnly = false): void =>
    setPickingMode({ isPicking: on, isPickingArea: areaOnly });
  const [pendingComment, setPendingComment] = useState(() => loadPendingComment(artifactId));
  useLayoutEffect(() => storePendingComment(artifactId, pendingComment), [pendingComment]);
  const [isPanelOpen, setPanelOpen] = useState(pendingComment !== null || matchMedia("(width > 760px)").matches);
  const [selectedId, setSelectedId] = useState<string | null>(null);
  const [detachedIds, setDetachedIds] = useState(new Set<string>());
  const resolveClip = useRef<(png: Blob | null) => void>(null);

  function composeComment(next: PendingComment | null): void {
    setPendingComment(next);
    setPicking(false);
    setSelectedId(null);
    setPanelOpen(true);
  }

  function selectThread({ id, anchor }: Thread): void {
    setSelectedId(id);
    setPanelOpen(true);
    if (!anchor.file || anchor.file === file) return;
    setFile(anchor.file);
    setNavigationCount((count) => count + 1);
  }

  const handlePageMessage: ReviewState["handlePageMessage"] = (message, displayed) => {
    switch (message.type) {
      case "ready":
        return setFile(message.file);
      case "scrolled":
        return writeStored(sessionStorage, scrollStorageKey, [...scrollByFile.set(displayed.file, message.y)]);
      case "cancelled":
        return setPicking(false);
      case "detached":
        return setDetachedIds(new Set(message.threadIds));
      case "pin-pressed":
        setPanelOpen(true);
        return setSelectedId(message.threadId);
      case "picked": {
        // Ignore unsolicited picks: a page could otherwise steal keyboard focus or replace a pending comment's anchor.
        if (!isPicking) return;
        const clip = new Promise<Blob | null>((resolve) => {
          resolveClip.current = resolve;
          setTimeout(resolve, clipTimeoutMs, null);
        });
        return composeComment({
          version: displayed.version,
          anchor: { ...message.anchor, file: displayed.file },
          clip,
        });
      }
      case "clip":
        // Force the MIME type: a page-supplied HTML blob would otherwise get an object URL on the viewer's origin.
        return resolveClip.current?.(message.png && new Blob([message.png], { type: "image/png" }));
    }
  };

  const state = {
    file,
    navigationCount,
    scrollByFile,
    isPicking,
    isPickingArea,
    isPanelOpen,
    pendingComment,
    selectedId,
    detachedIds,
  };
  return { ...state, setPicking, setPanelOpen, composeComment, selectThread, handlePageMessage };
}
