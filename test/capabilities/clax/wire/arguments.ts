// The arguments of Clax's own 43 tools. Only the `cursor` of clax_list is an addition.

const string = { type: "string" };
const boolean = { type: "boolean" };
const integer = (minimum: number, constraints = {}) => ({ type: "integer", minimum, ...constraints });
const oneOf = (...values: string[]) => ({ type: "string", enum: values });
const array = (items: object, constraints = {}) => ({ type: "array", items, ...constraints });
const createStringProperties = (...names: string[]) => Object.fromEntries(names.map((name) => [name, string]));

function object(required: object, optional: object = {}) {
  const names = Object.keys(required);
  const properties = { ...required, ...optional };
  return { type: "object", properties, ...(names.length > 0 && { required: names }), additionalProperties: false };
}

const page = createStringProperties("url_or_id");
const thread = createStringProperties("url_or_id", "thread_id");
const report = createStringProperties("queue", "report_id");
const document = createStringProperties("url_or_id", "collection", "doc_id");
const timeout_s = integer(0);
const as_level = oneOf("view", "interact", "admin");
const content = { data: { type: "object" }, file_path: string, if_version: integer(1) };
const file = {
  anyOf: [
    object({}, { ...createStringProperties("path", "content", "content_type"), encoding: oneOf("utf8", "base64") }),
    { type: "null" },
  ],
};
const option = object({ label: string }, { ...createStringProperties("description", "preview"), recommended: boolean });
const question = object(createStringProperties("question", "header"), {
  options: array(option),
  multi_select: boolean,
  other: boolean,
});
const query = object(
  {},
  {
    where: array({}),
    order_by: object({ field: string }, { direction: oneOf("asc", "desc") }),
    limit: integer(1, { maximum: 1000 }),
    cursor: string,
  },
);
const write = object(
  { op: oneOf("set", "update", "delete"), ...createStringProperties("collection", "doc_id") },
  content,
);

export const parameters = {
  clax_publish: object(
    {},
    {
      ...createStringProperties("file_path", "html", "url", "id", "title", "description", "icon", "label", "note"),
      contract: string,
      files: { type: "object", additionalProperties: file },
      if_version: integer(0),
      capabilities: { type: "object", additionalProperties: true },
      addresses: array(string),
      tags: array(string),
    },
  ),
  clax_read: object(page, { path: string, version: integer(0), max_bytes: integer(0) }),
  clax_list: object({}, { limit: integer(0), scope: oneOf("mine", "all"), tags: array(string), cursor: string }),
  clax_delete: object(page),
  clax_open: object(page),
  clax_pin: object(page),
  clax_unpin: object(page),
  clax_tag: object(page, { add: array(string), remove: array(string) }),
  clax_tags: object({}),
  clax_fork: object(page, { version: integer(0) }),
  clax_asset_upload: object(page, { file_path: string, file_paths: array(string) }),
  clax_status: object({}, { name: string }),

  clax_comments_read: object(page, { ...createStringProperties("thread_id", "cursor"), include_resolved: boolean }),
  clax_comments_reply: object({ ...thread, text: string }, { addressed: boolean }),
  clax_comments_resolve: object(thread),
  clax_comments_handoff: object(thread, { to: string }),
  clax_watch: object(page, { on: boolean, replies: boolean }),
  clax_wait_for_feedback: object({}, { ...page, timeout_s }),
  clax_working: object(page, { thread_ids: array(string), message: string, done: boolean, background: boolean }),
  clax_draft: object(page, {
    ...createStringProperties("file_path", "html", "note"),
    files: { type: "object", patternProperties: { "^.*$": file } },
    if_version: integer(0),
    done: boolean,
  }),
  clax_ask: object(
    {},
    {
      ...createStringProperties("question_id", "url_or_id", "thread_id", "approval_id"),
      questions: array(question, { minItems: 1, maxItems: 4 }),
      in_terminal: boolean,
      timeout_s,
      cancel: boolean,
      approval: object({}, createStringProperties("url_or_id", "thread_id", "author")),
    },
  ),
  clax_where_to_ask: object({}),

  clax_db_get: object(document, { as_level }),
  clax_db_list: object(createStringProperties("url_or_id", "collection"), { query, as_level }),
  clax_db_query: object(createStringProperties("url_or_id", "collection"), { query, as_level }),
  clax_db_set: object(document, { ...content, as_level }),
  clax_db_update: object(document, { ...content, as_level }),
  clax_db_delete: object(document, { if_version: integer(1), as_level }),
  clax_db_str_replace: object(
    { ...document, ...createStringProperties("field", "old_str", "new_str") },
    { replace_all: boolean, if_version: integer(1), as_level },
  ),
  clax_db_batch: object({ ...page, writes: array(write, { minItems: 1, maxItems: 50 }) }, { as_level }),

  clax_queue_list: object(
    {},
    {
      ...createStringProperties("queue", "cursor"),
      state: oneOf("open", "claimed", "fix_proposed", "verified", "resolved", "active", "all"),
    },
  ),
  clax_queue_claim: object(report),
  clax_queue_renew: object(report),
  clax_queue_release: object(report),
  clax_queue_reply: object({ ...report, body: string }),
  clax_queue_resolve: object(report, { reason: oneOf("fixed", "duplicate", "wontfix", "cannot_reproduce", "other") }),
  clax_queue_get: object(report),
  clax_queue_fix: object(
    { ...report, summary: string },
    { ...createStringProperties("url", "commit", "release", "verify_url", "verify_after"), preview: boolean },
  ),
  clax_queue_request: object(
    {},
    {
      ...createStringProperties("name", "note", "request_id", "write_env"),
      origins: array(string),
      reporters_see: oneOf("own", "all"),
      timeout_s,
    },
  ),
  clax_queue_watch: object({ queue: string }, { stop: boolean }),

  clax_git_remote: object({ ...page, scope: oneOf("read", "write") }),
  clax_connect_instance: object({}, { ...createStringProperties("url_or_origin", "reason", "request_id"), timeout_s }),
  clax_publish_public: object(page, {
    ...createStringProperties("remote", "mode", "question_id", "site_access"),
    content_security_policy: string,
    timeout_s,
  }),
};
