import { ulid } from "ulid";
import { generatePublicId } from "../ids.ts";
import type { QuestionService } from "../questions/question-service.ts";
import type { ReportService } from "../queues/report-service.ts";
import type { Stores } from "../stores.ts";
import type { ThreadRouter } from "../threads/thread-router.ts";
import { getElapsedSeconds, getTimestamp } from "../time.ts";
import { checkName, deriveName } from "./names.ts";
import { hasExited, type Registration, type Session } from "./sessions.ts";
import type { WatchService } from "./watch-service.ts";

const resumeWindowSeconds = 24 * 3600;

type Dependencies = Pick<
  Stores,
  | "database"
  | "events"
  | "owner"
  | "artifacts"
  | "sessions"
  | "watches"
  | "working"
  | "drafts"
  | "presence"
  | "queues"
  | "deliveries"
>;

/** Registers, renames and ends agent sessions. */
export class SessionService {
  readonly #stores: Dependencies;
  readonly #watchService: WatchService;
  readonly #threadRouter: ThreadRouter;
  readonly #questionService: QuestionService;
  readonly #reportService: ReportService;

  constructor(
    stores: Dependencies,
    watchService: WatchService,
    threadRouter: ThreadRouter,
    questionService: QuestionService,
    reportService: ReportService,
  ) {
    this.#stores = stores;
    this.#watchService = watchService;
    this.#threadRouter = threadRouter;
    this.#questionService = questionService;
    this.#reportService = reportService;
  }

  register(registration: Registration): Session {
    const { harness, harness_session_id, parent_pid } = registration;
    // A session that is resumed immediately after a crash must not inherit the dead process's deliveries.
    const latest = this.#stores.sessions.findLatest(harness_session_id);
    if (latest?.ended_at === null && latest.pid !== registration.pid && hasExited(latest)) this.#endAbandoned(latest);
    const harnessSessions = this.#stores.sessions.listLive().filter((session) => session.harness === harness);
    const sameParentSessions = harnessSessions.filter(
      (session) => parent_pid !== null && session.parent_pid === parent_pid,
    );
    const existingSession = harness_session_id
      ? (harnessSessions.find((session) => session.harness_session_id === harness_session_id) ??
        sameParentSessions.find((session) => !session.harness_session_id))
      : sameParentSessions.find((session) => !this.#stores.sessions.isIdle(session));
    const session = existingSession
      ? this.#stores.sessions.save({
          ...existingSession,
          ...registration,
          harness_session_id: harness_session_id || existingSession.harness_session_id,
        })
      : this.#create(registration);
    return this.#stores.sessions.touch(session.id);
  }

  rename(session: Session, name: string): Session {
    checkName(name, this.#listUsedNames(session.id));
    return this.#stores.sessions.save({ ...session, name, name_source: "agent" });
  }

  end(session: Session): Session {
    const { database, sessions, watches, queues, working, drafts, presence, events } = this.#stores;
    const ended = { ...session, ended_at: getTimestamp() };
    database.transaction(() => {
      sessions.save(ended);
      watches.removeAll(session.id);
      queues.unwatchAll(session);
      this.#reportService.releaseAll(session);
      this.#threadRouter.reroutePending(session);
      this.#questionService.handleSessionEnd(session);
    });
    working.clear({ session_id: session.id });
    drafts.remove({ session_id: session.id });
    presence.removeSession(session);
    sessions.clearLastSeen(session);
    events.notifySession(session.id);
    return ended;
  }

  sweep(): void {
    const { sessions } = this.#stores;
    for (const session of sessions.listLive()) if (sessions.isAbandoned(session)) this.#endAbandoned(session);
  }

  #endAbandoned(session: Session): void {
    this.end({ ...session, lapsed_watches: this.#stores.watches.listBySession(session.id) });
  }

  #create(registration: Registration): Session {
    const { database, sessions, artifacts } = this.#stores;
    const previous = sessions.findLatest(registration.harness_session_id);
    const isResuming =
      previous?.ended_at &&
      previous.harness === registration.harness &&
      getElapsedSeconds(previous.ended_at) < resumeWindowSeconds;
    const restoredWatches = isResuming
      ? (previous.lapsed_watches ?? []).filter((watch) => artifacts.find(watch.artifact_id))
      : [];
    const note =
      restoredWatches.length > 0
        ? "This session was ended while it was away. Its watches are restored; its open questions and claims are not."
        : undefined;
    const name = deriveName(registration, this.#listUsedNames());
    return database.transaction(() => {
      const session = sessions.save({
        id: ulid(),
        ...registration,
        agent_handle: generatePublicId("a"),
        name,
        name_source: "derived",
        started_at: getTimestamp(),
        ended_at: null,
        note,
      });
      if (previous?.ended_at) {
        this.#stores.deliveries.transferReports(previous, session);
        this.#questionService.transferOutcomes(previous, session);
      }
      for (const watch of restoredWatches) this.#watchService.set(session, watch.artifact_id, watch.replies_armed);
      return session;
    });
  }

  #listUsedNames(excludedSessionId?: string): string[] {
    const agents = this.#stores.sessions.listLive().filter(({ id }) => id !== excludedSessionId);
    return [...agents.map(({ name }) => name), this.#stores.owner.viewer.display_name.toLowerCase()];
  }
}
