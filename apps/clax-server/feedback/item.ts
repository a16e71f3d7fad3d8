import type { Comment, FeedbackItem } from "../../../capabilities/clax/protocol/wire.ts";
import { getViewerOrigin } from "../http/hosts.ts";
import type { Stores } from "../stores.ts";
import type { Delivery } from "./deliveries.ts";

export type ItemDependencies = Pick<Stores, "clips" | "owner" | "artifacts" | "threads" | "reports">;

type Subject = Omit<
  FeedbackItem,
  | "feedback_id"
  | "comment_id"
  | "artifact_id"
  | "author"
  | "via_page"
  | "body"
  | "resent"
  | "created_at"
  | "batch"
  | "live"
> & { comments: Comment[] };

/** Converts `delivery` to the wire format, using the current state of its thread or report. */
export function toFeedbackItem(stores: ItemDependencies, port: number, delivery: Delivery): FeedbackItem {
  const { id: feedback_id, comment_id, artifact_id, batch, handed } = delivery;
  const { comments, ...subject } = delivery.report_id
    ? getReportSubject(stores, delivery.report_id, delivery)
    : getThreadSubject(stores, port, delivery);
  const comment = comments.find(({ id }) => id === comment_id);
  if (!comment) throw new Error(`Comment ${comment_id} of delivery ${feedback_id} is missing from the database.`);
  const { author_name: author, via_page, body, created_at, edited_at } = comment;
  return {
    feedback_id,
    comment_id,
    artifact_id,
    ...subject,
    author,
    via_page,
    body,
    resent: handed !== null,
    created_at,
    edited_at,
    batch,
    live: null,
  };
}

function getThreadSubject(stores: ItemDependencies, port: number, { thread_id = "", artifact_id }: Delivery): Subject {
  const { version_n: version, anchor, has_clip, comments } = stores.threads.getInArtifact(artifact_id, thread_id);
  const clip_path = has_clip ? stores.clips.getPath(artifact_id, thread_id) : null;
  return {
    thread_id,
    artifact_title: stores.artifacts.get(artifact_id).title,
    url: `${getViewerOrigin(port)}/a/${artifact_id}`,
    version,
    anchor,
    clip_path,
    comments,
  };
}

function getReportSubject(stores: ItemDependencies, id: string, { queue_event }: Delivery): Subject {
  const { queue_id, artifact, anchor, has_clip, comments } = stores.reports.get(id);
  const clip_path = has_clip ? stores.clips.getPath(queue_id, id) : null;
  const actorField = queue_event &&
    queue_event !== "filed" && { [`${queue_event}_by`]: stores.owner.viewer.display_name };
  return {
    thread_id: id,
    artifact_title: artifact.title,
    url: artifact.url,
    version: null,
    anchor,
    clip_path,
    comments,
    queue_id,
    queue_event,
    ...actorField,
  };
}
