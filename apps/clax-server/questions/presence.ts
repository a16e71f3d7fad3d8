import type { WhereToAsk } from "../../../capabilities/clax/protocol/wire.ts";
import type { Session } from "../sessions/sessions.ts";
import type { ThreadRecord } from "../threads/threads.ts";
import { getElapsedSeconds, getTimestamp } from "../time.ts";

const recentActivitySeconds = 300;
const ambiguousGapSeconds = 60;

interface Signals {
  terminal_at: string | null;
  delivered_at: string | null;
  where: WhereToAsk["where"];
}

/** Tracks the user's latest activity in the terminal and the viewer, to recommend where to ask a question. */
export class PresenceTracker {
  readonly #signalsBySession = new Map<string, Signals>();
  #openViewerCount = 0;
  #lastViewerActivityAt: string | null = null;

  get isViewerOpen(): boolean {
    return this.#openViewerCount > 0;
  }

  /** Returns the function to call when that viewer closes. */
  registerViewer(): () => void {
    this.#openViewerCount++;
    return () => this.#openViewerCount--;
  }

  recordViewerActivity(): void {
    this.#lastViewerActivityAt = getTimestamp();
  }

  /** A typed prompt starts a new task, so the last thread is cleared from the location. */
  recordTerminalInput(session: Session): void {
    this.#update(session, {
      terminal_at: getTimestamp(),
      where: { artifact_id: this.getSignals(session).where.artifact_id },
    });
  }

  recordDelivery(session: Session, { id: thread_id, artifact_id }: ThreadRecord): void {
    this.#update(session, { delivered_at: getTimestamp(), where: { thread_id, artifact_id } });
  }

  recordPublish(session: Session, artifact_id: string): void {
    if (!this.getSignals(session).where.thread_id) this.#update(session, { where: { artifact_id } });
  }

  removeSession(session: Session): void {
    this.#signalsBySession.delete(session.id);
  }

  getSignals(session: Session): Signals {
    return this.#signalsBySession.get(session.id) ?? { terminal_at: null, delivered_at: null, where: {} };
  }

  recommendSurface(session: Session): WhereToAsk {
    const { terminal_at, where } = this.getSignals(session);
    const getAgeSeconds = (time: string | null): number => (time ? getElapsedSeconds(time) : Number.POSITIVE_INFINITY);
    const [terminalAge, viewerAge] = [getAgeSeconds(terminal_at), getAgeSeconds(this.#lastViewerActivityAt)];
    if (!this.isViewerOpen) return { surface: "terminal", where, confidence: "clear", why: "no Clax tab is open." };
    if (Math.min(terminalAge, viewerAge) > recentActivitySeconds)
      return { surface: "clax", where, confidence: "unsure", why: "the person has been in neither place lately." };
    if (Math.abs(terminalAge - viewerAge) < ambiguousGapSeconds)
      return { surface: "clax", where, confidence: "unsure", why: "the person was just in both places." };
    return terminalAge < viewerAge
      ? { surface: "terminal", where, confidence: "clear", why: "the person last typed in the terminal." }
      : { surface: "clax", where, confidence: "clear", why: "the person last acted in Clax." };
  }

  #update(session: Session, signals: Partial<Signals>): void {
    this.#signalsBySession.set(session.id, { ...this.getSignals(session), ...signals });
  }
}
