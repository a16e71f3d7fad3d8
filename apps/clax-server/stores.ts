import type { EmbeddedPaths } from "../../capabilities/clax/protocol/embedded.ts";
import { ArtifactStore } from "./artifacts/artifacts.ts";
import { AssetStore } from "./artifacts/assets.ts";
import { TagStore } from "./artifacts/tags.ts";
import { VersionStore } from "./artifacts/versions.ts";
import { DocumentStore } from "./documents/documents.ts";
import { EventBus } from "./events.ts";
import { DeliveryStore } from "./feedback/deliveries.ts";
import { OwnerStore } from "./owner.ts";
import { PresenceTracker } from "./questions/presence.ts";
import { QuestionStore } from "./questions/questions.ts";
import { QueueStore } from "./queues/queues.ts";
import { ReportStore } from "./queues/reports.ts";
import { DraftStore } from "./sessions/drafts.ts";
import { SessionStore } from "./sessions/sessions.ts";
import { WatchStore } from "./sessions/watches.ts";
import { WorkingMarkStore } from "./sessions/working.ts";
import { BlobStore } from "./storage/blobs.ts";
import { ClipStore } from "./storage/clips.ts";
import type { Database } from "./storage/database.ts";
import { openDatabase } from "./storage/migrations.ts";
import { ThreadStore } from "./threads/threads.ts";

/** Every method that writes is synchronous, so requests cannot interleave within a transaction. */
export interface Stores {
  database: Database;
  events: EventBus;
  blobs: BlobStore;
  clips: ClipStore;
  owner: OwnerStore;
  artifacts: ArtifactStore;
  versions: VersionStore;
  assets: AssetStore;
  tags: TagStore;
  sessions: SessionStore;
  watches: WatchStore;
  working: WorkingMarkStore;
  drafts: DraftStore;
  threads: ThreadStore;
  deliveries: DeliveryStore;
  questions: QuestionStore;
  presence: PresenceTracker;
  documents: DocumentStore;
  queues: QueueStore;
  reports: ReportStore;
}

/** Opens the database and creates the stores. An operation on several stores belongs in a service. */
export function createStores(paths: EmbeddedPaths): Stores {
  const database = openDatabase(paths.database);
  const events = new EventBus();
  const blobs = new BlobStore(database);
  return {
    database,
    events,
    blobs,
    clips: new ClipStore(paths.clips),
    owner: new OwnerStore(database),
    presence: new PresenceTracker(),
    working: new WorkingMarkStore(events),
    drafts: new DraftStore(events),
    assets: new AssetStore(database, blobs),
    versions: new VersionStore(database, events, blobs),
    artifacts: new ArtifactStore(database, events),
    tags: new TagStore(database, events),
    sessions: new SessionStore(database, events),
    watches: new WatchStore(database, events),
    threads: new ThreadStore(database, events),
    deliveries: new DeliveryStore(database, events),
    questions: new QuestionStore(database, events),
    documents: new DocumentStore(database, events),
    queues: new QueueStore(database, events),
    reports: new ReportStore(database, events),
  };
}
