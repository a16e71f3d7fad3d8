// The API's response types. This file has no runtime code, so the server, the viewer and the client can all import it.

import type { PagePolicy } from "./page-policy.ts";

export type JsonObject = Record<string, unknown>;

export interface Tag {
  id: string;
  name: string;
  colour: string;
  description: string | null;
  created_at: string;
  updated_at: string;
}

export interface Agent {
  handle: string;
  harness: string;
  name: string;
  live: boolean;
}

export interface Artifact extends PagePolicy {
  id: string;
  kind: "html";
  title: string;
  /** Whether the artifact has no title of its own, so that `title` follows the page's `<title>`. */
  untitled?: boolean;
  description: string | null;
  icon: string | null;
  created_at: string;
  updated_at: string;
  current_version: number;
  pinned: boolean;
  capabilities: JsonObject;
  contract_version: string;
  forked_from?: { artifact_id: string; version: number; title: string };
  owner_session_id: string | null;
  owner_live: boolean;
  owner_harness: string | null;
  owner_name: string | null;
  tags: Pick<Tag, "id" | "name" | "colour">[];
  working: Working[];
  open_threads: number;
  participants: { agents: Agent[] };
}

export interface FileInfo {
  content_type: string;
  size: number;
  sha256: string;
}

export interface Version {
  artifact_id: string;
  n: number;
  label: string | null;
  note: string | null;
  created_at: string;
  session_id: string | null;
  agent: string | null;
  agent_harness: string | null;
  files: Record<string, FileInfo>;
  addresses: string[];
  content_sha256: string;
}

export interface Asset extends FileInfo {
  id: string;
  artifact_id: string;
  ext: string;
  created_at: string;
}

export interface Working {
  key: string;
  agent: string;
  harness: string;
  name: string;
  message: string | null;
  thread_ids: string[];
  background_thread_ids: string[];
  started_at: string;
  last_heartbeat: string;
}

export interface Draft {
  artifact_id: string;
  agent: string;
  harness: string;
  name: string;
  base_version: number;
  paths: string[];
  note: string | null;
  updated_at: string;
  token: string;
}

export interface Viewer {
  public_id: string;
  display_name: string;
  created_at: string;
}

export interface Anchor {
  kind: "element" | "range" | "area" | "custom" | "artifact";
  file: string;
  selector: string | null;
  custom_name: string | null;
  quote: string | null;
  prefix: string | null;
  suffix: string | null;
  html_hash: string | null;
  rect: Record<"x" | "y" | "w" | "h" | "scrollX" | "scrollY" | "viewportW", number> | null;
  area?: { x: number; y: number; w: number; h: number; tag?: string; text?: string; children?: number };
  label?: string;
  name?: string;
}

export interface Comment {
  id: string;
  thread_id: string;
  author_kind: "viewer" | "agent" | "reporter";
  author_name: string;
  author_public_id: string | null;
  via_harness: string | null;
  via_page: boolean;
  body: string;
  created_at: string;
  edited_at?: string;
}

export type Tier = "piggyback" | "wait" | "inject" | "stop_hook" | "prompt_hook" | "queue";

export interface FeedbackState {
  thread_id: string;
  state: "sent" | "delivered" | "acknowledged" | "agent_ended";
  tier: Tier | null;
  since: string;
  resends: number;
  exhausted: boolean;
}

export interface Batch {
  id: string;
  size: number;
  note: string | null;
  sent_by: string;
}

export interface Thread {
  id: string;
  artifact_id: string;
  version_n: number;
  anchor: Anchor;
  status: "open" | "resolved";
  sent_to_agent: boolean;
  has_clip: boolean;
  clip_url: string | null;
  clip_path: string | null;
  created_at: string;
  resolved_at: string | null;
  resolved_by: string | null;
  resolved_by_name: string | null;
  comments: Comment[];
  feedback_state: FeedbackState | null;
  addressed_in: number[];
  addressed_pending: null;
  /** Embedded viewer only: an agent resolved the thread, and the user has not confirmed seeing that. */
  resolution_unseen?: true;
  sends: (Omit<Batch, "id"> & { batch_id: string; sent_at: string })[];
  owner?: Agent;
  taken_by?: Agent;
}

export interface FeedbackItem {
  edited_at?: string;
  feedback_id: string;
  thread_id: string;
  comment_id: string;
  artifact_id: string;
  artifact_title: string;
  url: string | null;
  version: number | null;
  anchor: Anchor | null;
  clip_path: string | null;
  author: string;
  via_page: boolean;
  body: string;
  resent: boolean;
  created_at: string;
  batch: Batch | null;
  live: null;
  queue_id?: string;
  queue_event?: "filed" | "reopened" | "released";
  reopened_by?: string;
  released_by?: string;
}

export interface Prompt {
  question: string;
  header: string;
  options: { label: string; description?: string; preview?: string; recommended?: boolean }[];
  multi_select: boolean;
  other: boolean;
}

export interface Answer {
  selected: string[];
  text: string | null;
}

export interface Question {
  id: string;
  agent: { handle: string; name: string; harness: string; project: string };
  artifact: { id: string; title: string; kind: "html" } | null;
  thread: { id: string; open: boolean } | null;
  source: "ask";
  status: "open" | "answered" | "declined" | "withdrawn";
  questions: Prompt[];
  answers: Answer[] | null;
  answered_via: "browser" | "cli" | null;
  created_at: string;
  closed_at: string | null;
  in_terminal: boolean;
  pulled: boolean;
  /** Whether the agent has received the answer. Only the embedded server reports it. */
  delivery?: "pending" | "delivered" | "agent_ended" | null;
}

export interface WhereToAsk {
  surface: "clax" | "terminal";
  where: { thread_id?: string; artifact_id?: string };
  confidence: "clear" | "unsure";
  why: string;
}

export interface Doc {
  path: string;
  collection: string;
  id: string;
  data: JsonObject;
  version: number;
  updated_at: string;
}

export interface Queue {
  id: string;
  name: string;
  origins: string[];
  reporters_see: "own" | "all";
  public_notice: string | null;
  created_at: string;
  role: "admin";
}

export interface Fix {
  n: number;
  summary: string;
  url?: string;
  commit?: string;
  release?: string;
  verify_url?: string;
  verify_after?: string;
  proposer_name: string;
  proposer_kind: "agent" | "person";
  created_at: string;
  outcome: "pending" | "verified" | "rejected" | "superseded" | "closed";
  verdict_note?: string;
  verdict_at?: string;
}

export type ReportState = "open" | "claimed" | "fix_proposed" | "verified" | "resolved";

export interface Report {
  id: string;
  queue_id: string;
  artifact: { id: string; external_id: string; title: string; url: string | null };
  anchor: Anchor | null;
  status: "open" | "resolved";
  state: ReportState;
  reporter_id: string;
  metadata: JsonObject | null;
  metadata_version: number;
  has_clip: boolean;
  comments: Comment[];
  claim: { holder_name: string; expires_at: string } | null;
  created_at: string;
  context?: JsonObject;
  resolve_reason?: string;
  fixes?: Fix[];
  reopen_count?: number;
  diagnostics_lines?: number;
  filing_diagnostics_lines?: number;
}

/** An event of `GET /api/events`. It identifies the changed resource and has no content. */
export type Change =
  | { type: "ready" | "agents" | "tags" }
  | { type: "version"; artifact_id: string; n: number }
  | { type: "artifact" | "artifact_deleted" | "working" | "drafts"; artifact_id: string }
  | { type: "thread"; artifact_id: string; thread_id: string }
  | { type: "question"; question_id: string }
  | { type: "doc"; artifact_id: string; path: string; version: number | null }
  | { type: "queue"; queue_id: string };
