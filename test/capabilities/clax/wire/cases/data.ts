import { expect } from "vitest";
import {
  anyText,
  artifactId,
  artifactRoute,
  type Case,
  createRejectionCase,
  type Exchange,
  expectRequest,
  page,
  timestamp,
  withErrors,
} from "../case.ts";

export const projectFiles = {
  "data/task.json": '{"title":"Ship"}',
  "data/list.json": "[]",
  "data/broken.json": "{",
  "big/document.json": JSON.stringify({ text: "a".repeat(262_144) }),
};

const documentsRoute = `${artifactRoute}/docs`;
const path = "tasks/a:b@c+d";
const documentRoute = `${documentsRoute}/tasks/a%3Ab%40c%2Bd`;
const tasks = { ...page, collection: "tasks" };
const task = { ...tasks, doc_id: "a:b@c+d" };
const data = { title: "Ship" };
const expectedDocument = { id: "a:b@c+d", path, data, version: 7, updated_at: timestamp };
const doc = { ...expectedDocument, collection: "tasks" };
const written = { path, version: 7 };
const withheld = { authors: [{ public_id: "u_1" }] };

const createCaseFactory =
  (tool: string) =>
  (title: string, args: object, exchange: Exchange, result: object): Case => ({
    title,
    tool: `clax_db_${tool}`,
    args,
    wire: [exchange],
    result: { artifact_id: artifactId, ...result },
  });
const [
  createGetCase,
  createListCase,
  createQueryCase,
  createSetCase,
  createUpdateCase,
  createDeleteCase,
  createReplaceCase,
  createBatchCase,
] = ["get", "list", "query", "set", "update", "delete", "str_replace", "batch"].map(createCaseFactory);

const found = { docs: [doc], next_cursor: null };
const listed = { collection: "tasks", docs: [expectedDocument], next_cursor: null, note: anyText };
const replacing = { field: "title", old_str: "Sh", new_str: "" };
const createWrite = (op: string, doc_id: string, fields = {}) => ({ op, collection: "tasks", doc_id, ...fields });
const results = [
  { op: "set", path: "tasks/a", version: 8, deleted: false },
  { op: "update", path: "tasks/b", version: 9, deleted: false },
  { op: "delete", path: "tasks/c", version: null, deleted: true },
];

export default [
  ...withErrors(
    createGetCase(
      "gets a document",
      { ...task, as_level: "view" },
      expectRequest(`GET ${documentRoute}?as_level=view`).respondWith({ doc }),
      {
        path,
        exists: true,
        doc: expectedDocument,
        note: anyText,
      },
    ),
    [404, "not_found"],
  ),
  createGetCase(
    "treats a 404 with a path as a missing document",
    task,
    expectRequest(`GET ${documentRoute}`).failWith(404, "not_found", { path }),
    {
      path,
      exists: false,
      doc: null,
      note: anyText,
    },
  ),
  createGetCase(
    "gets a withheld document",
    task,
    expectRequest(`GET ${documentRoute}`).respondWith({ doc: { doc_id: "a:b@c+d", version: 7, withheld } }),
    {
      path,
      exists: true,
      doc: { id: "a:b@c+d", version: 7, withheld },
      note: anyText,
    },
  ),
  ...Object.entries({
    "a slash in doc_id": { doc_id: "a/b/c" },
    "a space": { doc_id: "a b" },
    "an empty doc_id": { doc_id: "" },
    "a .. segment": { doc_id: ".." },
    "a segment of 201 characters": { doc_id: "a".repeat(201) },
    "a collection of two segments": { collection: "tasks/a" },
    "a path of 18 segments": { collection: Array(17).fill("a").join("/") },
    "a path over 1000 bytes": { collection: Array(5).fill("a".repeat(199)).join("/") },
  }).map(([title, args]) => createRejectionCase(title, "clax_db_get", { ...task, ...args }, "invalid_argument")),
  createRejectionCase("a collection under data/users/me", "clax_db_get", { ...task, collection: "data/users/me/a/b" }),

  ...withErrors(
    createListCase(
      "lists a collection",
      tasks,
      expectRequest(`GET ${documentsRoute}?collection=tasks`).respondWith(found),
      listed,
    ),
    [404, "not_found"],
  ),
  createListCase(
    "pages, and counts what is withheld",
    { ...tasks, query: { limit: 1, cursor: "a+b" }, as_level: "interact" },
    expectRequest(`GET ${documentsRoute}?collection=tasks&limit=1&cursor=a%2Bb&as_level=interact`).respondWith({
      ...found,
      next_cursor: "c",
      withheld_count: 2,
    }),
    { ...listed, next_cursor: "c", withheld_count: 2 },
  ),
  createRejectionCase("where", "clax_db_list", { ...tasks, query: { where: [] } }),
  createRejectionCase("order_by", "clax_db_list", { ...tasks, query: { order_by: { field: "n" } } }),
  createRejectionCase("a document's path", "clax_db_list", { ...page, collection: "tasks/a" }, "invalid_argument"),
  createRejectionCase("data/users/me", "clax_db_list", { ...page, collection: "data/users/me" }),

  ...withErrors(
    createQueryCase(
      "filters and orders",
      {
        ...tasks,
        query: {
          where: [
            ["n", ">=", 2],
            ["who", "in", ["R&D", null]],
          ],
          order_by: { field: "n", direction: "desc" },
          limit: 5,
        },
      },
      expectRequest(
        `GET ${documentsRoute}?collection=tasks&where=[["n",">=",2],["who","in",["R%26D",null]]]&order_by=n&direction=desc&limit=5`,
      ).respondWith(found),
      listed,
    ),
    [400, "invalid_argument"],
    [400, "resource_exhausted"],
  ),
  createQueryCase(
    "sends no direction for asc",
    { ...tasks, query: { order_by: { field: "n", direction: "asc" } } },
    expectRequest(`GET ${documentsRoute}?collection=tasks&order_by=n`).respondWith(found),
    listed,
  ),

  ...withErrors(
    createSetCase(
      "creates a document",
      { ...task, data },
      expectRequest(`PUT ${documentRoute}`, { data }).respondWith({ doc, created: true }),
      {
        ...written,
        created: true,
      },
    ),
    [400, "if_version_required", { path, current: 7 }],
    [403, "quota_exceeded"],
    [404, "not_found", { path }],
  ),
  ...withErrors(
    createSetCase(
      "replaces a document from a file",
      { ...task, file_path: "data/task.json", if_version: 3, as_level: "admin" },
      expectRequest(`PUT ${documentRoute}?as_level=admin`, { data, if_version: 3 }).respondWith({
        doc,
        created: false,
      }),
      { ...written, created: false },
    ),
    [409, "conflict", { path, current: null }],
  ),
  createRejectionCase("neither data nor file_path", "clax_db_set", task),
  createRejectionCase("both data and file_path", "clax_db_set", { ...task, data, file_path: "data/task.json" }),
  createRejectionCase("a file with an array", "clax_db_set", { ...task, file_path: "data/list.json" }),
  createRejectionCase("a file that is not JSON", "clax_db_set", { ...task, file_path: "data/broken.json" }),
  createRejectionCase("a missing file", "clax_db_set", { ...task, file_path: "none.json" }, "file_unreadable", {
    path: expect.stringMatching(/[\\/]none\.json$/),
  }),
  createRejectionCase(
    "a document over 256 KiB before sending it",
    "clax_db_set",
    { ...task, file_path: "big/document.json" },
    "invalid_argument",
  ),

  ...withErrors(
    createUpdateCase(
      "merges",
      { ...task, data: { old: { __delete__: true }, owner: null }, if_version: 3, as_level: "admin" },
      expectRequest(`PATCH ${documentRoute}?as_level=admin`, {
        data: { old: { __delete__: true }, owner: null },
        if_version: 3,
      }).respondWith({
        doc,
      }),
      written,
    ),
    [409, "conflict", { path, current: 7 }],
    [403, "withheld", withheld],
  ),

  ...withErrors(
    createDeleteCase(
      "deletes",
      { ...task, if_version: 7, as_level: "admin" },
      expectRequest(`DELETE ${documentRoute}?if_version=7&as_level=admin`).respondWith({ deleted: true }),
      { path, deleted: true },
    ),
    [409, "conflict", { path, current: 8 }],
  ),
  createDeleteCase(
    "reports a missing document",
    task,
    expectRequest(`DELETE ${documentRoute}`).respondWith({ deleted: false }),
    {
      path,
      deleted: false,
    },
  ),

  ...withErrors(
    createReplaceCase(
      "replaces once",
      { ...task, ...replacing },
      expectRequest(`POST ${documentsRoute}:str_replace`, { path, ...replacing, replace_all: false }).respondWith({
        doc,
      }),
      written,
    ),
    [400, "old_str_not_found"],
    [400, "old_str_not_unique"],
  ),
  createReplaceCase(
    "replaces all",
    { ...task, ...replacing, replace_all: true, if_version: 3, as_level: "admin" },
    expectRequest(`POST ${documentsRoute}:str_replace?as_level=admin`, {
      path,
      ...replacing,
      replace_all: true,
      if_version: 3,
    }).respondWith({
      doc,
    }),
    written,
  ),

  ...withErrors(
    createBatchCase(
      "writes in order",
      {
        ...page,
        as_level: "admin",
        writes: [
          createWrite("set", "a", { file_path: "data/task.json" }),
          createWrite("update", "b", { data, if_version: 2 }),
          createWrite("delete", "c", { if_version: 3 }),
        ],
      },
      expectRequest(`POST ${documentsRoute}:batch?as_level=admin`, {
        writes: [
          { op: "set", path: "tasks/a", data },
          { op: "update", path: "tasks/b", data, if_version: 2 },
          { op: "delete", path: "tasks/c", if_version: 3 },
        ],
      }).respondWith({ results }),
      { atomic: true, results },
    ),
    [409, "conflict", { op: 1, path: "tasks/b", current: 5 }],
  ),
  createRejectionCase("a delete with data", "clax_db_batch", {
    ...page,
    writes: [createWrite("delete", "a", { data })],
  }),
  createRejectionCase("a set without data", "clax_db_batch", { ...page, writes: [createWrite("set", "a")] }),
] satisfies Case[];
