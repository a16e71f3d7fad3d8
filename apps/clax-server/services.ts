import { AccessControl } from "./access.ts";
import { ArtifactService } from "./artifacts/artifact-service.ts";
import { FeedbackService } from "./feedback/feedback-service.ts";
import { PageProblemService } from "./pages/page-problems.ts";
import { QuestionService } from "./questions/question-service.ts";
import { ReportService } from "./queues/report-service.ts";
import { SessionService } from "./sessions/session-service.ts";
import { WatchService } from "./sessions/watch-service.ts";
import type { Stores } from "./stores.ts";
import { ThreadRouter } from "./threads/thread-router.ts";
import { ThreadService } from "./threads/thread-service.ts";

/** The objects that the HTTP layer receives. Each route module picks the members that it uses. */
export interface Services extends Stores {
  access: AccessControl;
  watchService: WatchService;
  threadRouter: ThreadRouter;
  questionService: QuestionService;
  reportService: ReportService;
  artifactService: ArtifactService;
  threadService: ThreadService;
  sessionService: SessionService;
  feedbackService: FeedbackService;
  pageProblems: PageProblemService;
  getPort: () => number;
}

/** Creates the services in dependency order. The port is a function because it is known only after binding. */
export function createServices(stores: Stores, getPort: () => number): Services {
  const watchService = new WatchService(stores);
  const questionService = new QuestionService(stores);
  const reportService = new ReportService(stores);
  const threadRouter = new ThreadRouter(stores, watchService);
  const pageProblems = new PageProblemService(stores);
  return {
    ...stores,
    getPort,
    watchService,
    questionService,
    reportService,
    threadRouter,
    pageProblems,
    access: new AccessControl(stores.owner.secret),
    artifactService: new ArtifactService(stores, watchService),
    threadService: new ThreadService(stores, threadRouter),
    sessionService: new SessionService(stores, watchService, threadRouter, questionService, reportService),
    feedbackService: new FeedbackService({ ...stores, pageProblems }, threadRouter, questionService, getPort),
  };
}
