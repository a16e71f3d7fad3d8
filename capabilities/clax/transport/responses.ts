// Response types: the embedded server's wire types, extended with the fields that only a Clax daemon sends.
import type * as wire from "../protocol/wire.ts";
import { throwClaxError } from "./errors.ts";
import { type HttpResponse, parseJsonObject } from "./http.ts";

export type { Anchor, JsonObject, Question } from "../protocol/wire.ts";

type Version = wire.Version & { files_withheld?: number };

export type Comment = wire.Comment & { withheld?: boolean };

export interface Thread extends wire.Thread {
  comments: Comment[];
  withheld?: { count: number };
  anchor_withheld?: boolean;
  clip_withheld?: boolean;
  clip_unavailable?: string;
  page_url?: string;
  snapshot_path?: string | null;
}

export interface Report extends wire.Report {
  comments: (wire.Comment & { capture?: number; has_clip?: boolean; diagnostics_lines?: number })[];
  context?: { release?: unknown; captured_at?: string; capture?: { mode?: string } };
}

/** The top-level fields of all responses. A request lists the ones that it depends on in `requiredFields`. */
export interface ResponseFields {
  // Sessions
  session: wire.JsonObject & { id: string; name?: string };
  session_secret: string;
  push: object;
  person: object;
  rights: object[];
  watches: object[];
  watch: { artifact_id: string; replies_armed: boolean };
  live_watch: { scope: string; replies_armed: boolean };
  working: wire.Working | null;
  message_truncated: boolean;
  cleared: boolean;
  draft: wire.Draft;
  ended: boolean;
  // Artifacts
  artifact: wire.Artifact & { site_access?: string; content_security_policy?: string };
  artifacts: wire.Artifact[];
  artifact_id: string;
  version: Version;
  versions: Version[];
  note_truncated: boolean;
  warnings: string[];
  pending_capabilities: { capabilities?: string[]; hosts?: string[] };
  asset: wire.Asset;
  tags: (wire.Tag & { count?: number })[];
  changed: boolean;
  page: { artifact_id: string; url: string; page_url: string } | null;
  page_url: string;
  site: { name: string; joined: boolean; origins: { origin: string }[] } | null;
  url: string;
  path: string;
  // Comments and questions
  thread: Thread;
  threads: Thread[];
  next_cursor: string | null;
  comment: Comment;
  addressed: string;
  guidance: string;
  feedback: wire.FeedbackItem[];
  answers: wire.Question[];
  withheld: object[];
  notes: string[];
  text: string | null;
  waited_s: number;
  question: wire.Question;
  question_id: string;
  surface_open: boolean;
  where_to_ask: wire.WhereToAsk;
  approval_id: string;
  scope: unknown;
  status: string;
  // Documents
  doc: wire.Doc & { doc_id?: string; withheld?: object };
  docs: wire.Doc[];
  withheld_count: number;
  created: boolean;
  deleted: boolean;
  results: object[];
  // Queues
  queues: wire.Queue[];
  report: Report;
  reports: Report[];
  lines: object[];
  grant: object;
  grant_taken: boolean;
  token: string;
  private_key: string;
  // Other instances
  remote: { origin: string; name: string };
  request: { id: string; status?: string; queue_id?: string | null };
  retry_after_s: number;
  inbox_url: string;
  link: { auto: boolean };
  pushed: object[];
  assets_not_pushed: unknown;
  site_url: string;
}

export type ResponseBody<Field extends keyof ResponseFields = never> = Pick<ResponseFields, Field> &
  Partial<ResponseFields>;

export function throwMissingField(field: keyof ResponseFields): never {
  throwClaxError("bad_response", `The Clax response has no "${field}" field.`);
}

export function parseResponseBody<Field extends keyof ResponseFields = never>(
  response: HttpResponse,
  requiredFields: Field[] = [],
): ResponseBody<Field> {
  const body =
    parseJsonObject(response) ??
    throwClaxError("bad_response", `The Clax response (status ${response.status}) is not a JSON object.`);
  const missingField = requiredFields.find((field) => body[field] === undefined);
  if (missingField) throwMissingField(missingField);
  return body as ResponseBody<Field>;
}
