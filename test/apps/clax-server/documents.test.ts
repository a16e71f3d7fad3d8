import { afterAll, describe, expect, test } from "vitest";
import { createPublishBody, startServer } from "./support.ts";

const server = await startServer();
const { user } = server;
const agent = await server.registerAgent();
const viewerId = (await user.get("/viewers/me")).viewer.public_id;
afterAll(server.remove);

const createDocumentsPath = async (db = {}) => `${await agent.publishPage({ capabilities: { db } })}/docs`;
const deleteMarker = { __delete__: true };

test("every overwrite requires the current version, and versions are never reused", async () => {
  const docs = await createDocumentsPath();
  const doc = `${docs}/cards/a%3A1`;
  expect(await agent.put(doc, { data: { n: 1 } })).toMatchObject({
    status: 200,
    created: true,
    doc: { path: "cards/a:1", collection: "cards", id: "a:1", version: 1 },
  });
  expect((await agent.put(doc, { data: {} })).error).toMatchObject({ code: "if_version_required", current: 1 });
  expect(await agent.put(doc, { data: {}, if_version: 2 })).toMatchObject({
    status: 409,
    error: { code: "conflict", path: "cards/a:1", current: 1 },
  });
  expect((await user.put(doc, { data: {}, lww: true })).doc.version).toBe(2);
  expect((await agent.delete(`${doc}?if_version=2`)).deleted).toBe(true);
  expect((await agent.delete(doc)).deleted).toBe(false);
  expect((await agent.get(doc)).error).toMatchObject({ code: "not_found", path: "cards/a:1" });
  expect((await agent.put(doc, { data: {}, if_version: 2 })).error).toMatchObject({ code: "conflict", current: null });
  expect((await agent.patch(doc, { data: {} })).code).toBe("invalid_argument");
  expect((await agent.put(doc, { data: {} })).doc.version).toBe(4);
  expect((await agent.get("/artifacts/000000000000/docs/a/b")).error).not.toHaveProperty("path");
});

test("an update merges objects, replaces other values, and treats every key literally", async () => {
  const doc = `${await createDocumentsPath()}/a/b`;
  await agent.put(doc, { data: { keep: 1, gone: 1, nested: { a: 1, b: 2 }, list: [1, 2], scalar: 1 } });
  const patch = {
    gone: deleteMarker,
    nested: { b: deleteMarker, c: 3 },
    list: [{ x: deleteMarker }],
    scalar: { x: deleteMarker, y: null },
    "a.b": 1,
    constructor: "\0",
    ["__proto__"]: { polluted: true },
  };
  const { data } = (await agent.patch(doc, { data: patch, if_version: 1 })).doc;
  expect(JSON.stringify(data)).toBe(
    '{"keep":1,"nested":{"a":1,"c":3},"list":[{}],"scalar":{"y":null},"a.b":1,"constructor":"\\u0000","__proto__":{"polluted":true}}',
  );
  for (const data of [deleteMarker, { list: [deleteMarker] }])
    expect((await agent.patch(doc, { data, lww: true })).code).toBe("invalid_argument");
  expect((await agent.put(doc, { data: { a: deleteMarker }, lww: true })).code).toBe("invalid_argument");
});

test("a replacement is literal and must be unambiguous", async () => {
  const docs = await createDocumentsPath();
  await agent.put(`${docs}/a/b`, { data: { text: "a.a.", many: "x".repeat(200_000), n: 1 } });
  const replaceText = (fields) =>
    agent.post(`${docs}:str_replace`, {
      path: "a/b",
      field: "text",
      old_str: ".",
      new_str: "$&",
      lww: true,
      ...fields,
    });
  const invalidRequests = [
    {},
    { old_str: "z" },
    { old_str: "" },
    { field: "n" },
    { path: "a/c" },
    { field: "many", old_str: "x", new_str: "y".repeat(100_000), replace_all: true },
  ];
  expect((await Promise.all(invalidRequests.map(replaceText))).map(({ code }) => code)).toEqual([
    "old_str_not_unique",
    "old_str_not_found",
    "invalid_argument",
    "invalid_argument",
    "not_found",
    "invalid_argument",
  ]);
  expect((await replaceText({ replace_all: true })).doc.data.text).toBe("a$&a$&");
});

test("a batch is atomic, and its error identifies the failed write", async () => {
  const docs = await createDocumentsPath();
  const writeBatch = (...writes) => agent.post(`${docs}:batch`, { writes });
  const createSetWrite = (path, fields = {}) => ({ op: "set", path, data: {}, ...fields });
  await writeBatch(createSetWrite("c/old"));
  expect(await writeBatch(createSetWrite("c/new"), createSetWrite("c/old", { if_version: 9 }))).toMatchObject({
    status: 409,
    error: { op: 1, path: "c/old", current: 1 },
  });
  for (const writes of [
    [],
    [createSetWrite("c/x"), createSetWrite("c/x")],
    [createSetWrite("c/x", { op: "delete" })],
    Array.from({ length: 51 }, (_, n) => createSetWrite(`c/${n}`)),
  ])
    expect((await writeBatch(...writes)).code).toBe("invalid_argument");
  expect(
    (
      await writeBatch(
        createSetWrite("c/new"),
        { op: "delete", path: "c/old", if_version: 1 },
        { op: "delete", path: "c/none" },
      )
    ).results,
  ).toEqual([
    { op: "set", path: "c/new", version: 2, deleted: false },
    { op: "delete", path: "c/old", version: null, deleted: true },
    { op: "delete", path: "c/none", version: null, deleted: false },
  ]);
});

test("size, depth, path and count are limited", async () => {
  const docs = await createDocumentsPath();
  const putDocument = async (path, data = {}) => (await agent.put(`${docs}/${path}`, { data, lww: true })).code;
  const createSizedData = (bytes) => ({ a: "x".repeat(bytes - 8) });
  const createNestedData = (depth) => (depth === 1 ? 1 : { a: createNestedData(depth - 1) });
  expect([await putDocument("a/b", createSizedData(262_144)), await putDocument("a/b", createNestedData(32))]).toEqual([
    undefined,
    undefined,
  ]);
  for (const data of [createSizedData(262_145), createNestedData(33), []])
    expect(await putDocument("a/b", data)).toBe("invalid_argument");
  for (const path of ["a", "a/b%20c", `a/${"x".repeat(201)}`, Array(18).fill("a").join("/")])
    expect(await putDocument(path)).toBe("invalid_argument");

  const pendingWrites = Array.from({ length: 4999 }, (_, n) => ({ op: "set", path: `c/${n}`, data: { n } }));
  while (pendingWrites.length > 0) await agent.post(`${docs}:batch`, { writes: pendingWrites.splice(0, 50) });
  expect([await putDocument("a/c"), await putDocument("a/b")]).toEqual(["quota_exceeded", undefined]);
  await agent.delete(`${docs}/a/b?lww=true`);
  expect(await putDocument("a/c")).toBeUndefined();
  expect((await agent.get(`${docs}?collection=c`)).docs).toHaveLength(100);
  expect((await agent.get(`${docs}?collection=c&order_by=n`)).docs.map(({ data }) => data.n)).toEqual([
    ...Array(4999).keys(),
  ]);
});

describe("queries", async () => {
  const docs = await createDocumentsPath();
  const values = {
    a: 2,
    b: "2",
    c: null,
    d: [1, { k: 1, j: 2 }],
    e: undefined,
    f: 10,
    g: true,
    h: "\uff5e",
    i: "😀",
    j: 2,
  };
  await agent.post(`${docs}:batch`, {
    writes: [
      ...Object.entries(values).map(([id, x]) => ({ op: "set", path: `c/${id}`, data: { x } })),
      { op: "set", path: "c/a/below/z", data: { x: 2 } },
    ],
  });
  const runQuery = (parameters) => agent.get(`${docs}?${new URLSearchParams({ collection: "c", ...parameters })}`);
  const queryIds = async (parameters) => (await runQuery(parameters)).docs.map(({ id }) => id).join("");

  test.each([
    ["==", 2, "aj"],
    ["eq", null, "c"],
    ["!=", 2, "bcdfghi"],
    [">", 2, "f"],
    ["gte", 2, "afj"],
    ["<", "3", "b"],
    ["<=", "\uff5e", "bh"],
    ["in", [10, "2"], "bf"],
    ["not-in", [2, null], "bdfghi"],
    ["array-contains", { j: 2, k: 1 }, "d"],
  ])("x %s %j matches %s", async (operator, value, expected) => {
    expect(await queryIds({ where: JSON.stringify([["x", operator, value]]) })).toBe(expected);
  });

  test("results are ordered by type, then value, then ID, with missing fields last", async () => {
    expect([
      await queryIds({ order_by: "x" }),
      await queryIds({ order_by: "x", direction: "desc" }),
      await queryIds({ order_by: "x", limit: 2 }),
    ]).toEqual(["cgajfbhide", "dihbfajgce", "cg"]);
    expect(await queryIds({ where: '[["x",">",1],["x","<",5]]' })).toBe("aj");
    expect(await queryIds({ where: '[["constructor","!=",1]]' })).toBe("");
  });

  test("a cursor continues after the previous page", async () => {
    expect((await runQuery({ limit: 5 })).next_cursor).toBe("e");
    expect([
      await queryIds({ limit: 5, cursor: "e" }),
      (await runQuery({ limit: 5, cursor: "e" })).next_cursor,
    ]).toEqual(["fghij", null]);
  });

  test.each([
    { collection: "c/a" },
    { where: "[" },
    { where: '[["x","~",1]]' },
    { where: '[["x","in",1]]' },
    { where: '[["x","=="]]' },
    { limit: 0 },
    { limit: 1001 },
    { direction: "up" },
    { order_by: "x", cursor: "a" },
    { as_level: "owner" },
  ])("%j is rejected", async (parameters) => {
    expect(await runQuery(parameters)).toMatchObject({ status: 400, code: "invalid_argument" });
  });
});

describe("rules", () => {
  const rules = [
    { path: "config", write: "admin" },
    { path: "secret", read: "owner", write: "owner" },
    { path: "secret/open", read: "view" },
    { path: "drafts/{self}", write: "interact" },
    { path: "votes", read: "view", write: "owner" },
    { path: "votes/{self}", write: "interact" },
  ];

  test.each([
    // Callers, in order: the agent at level view, the agent at level interact, the browser, the agent at its own level.
    ["plain/a", "r- rw rw rw"],
    ["config/a", "r- r- rw rw"],
    ["secret/a", "-- -- -- rw"],
    ["secret/open", "r- r- r- rw"],
    [`drafts/${viewerId}`, "-- -- rw --"],
    [`data/users/${viewerId}/prefs`, "-- -- rw --"],
    [`votes/${viewerId}`, "r- r- rw rw"],
    ["votes/other", "r- r- r- rw"],
  ])("%s is %s", async (path, expected) => {
    const docs = await createDocumentsPath({ rules });
    for (const caller of [agent, user]) await caller.put(`${docs}/${path}`, { data: {} });
    const access = [];
    for (const [caller, level] of [
      [agent, "as_level=view"],
      [agent, "as_level=interact"],
      [user, ""],
      [agent, ""],
    ]) {
      const read = await caller.get(`${docs}/${path}?${level}`);
      const listed = await caller.get(`${docs}?collection=${path.replace(/\/\w+$/, "")}&${level}`);
      const write = await caller.put(`${docs}/${path}?${level}`, { data: {}, lww: true });
      expect(listed.docs).toHaveLength(read.doc ? 1 : 0);
      access.push({ 200: "r", 404: "-" }[read.status] + { 200: "w", 404: "-" }[write.status]);
    }
    expect(access.join(" ")).toBe(expected);
  });

  test.each([
    [{}],
    [[{ path: "a", write: "view" }]],
    [[{ path: "a", read: "admin", write: "interact" }]],
    [[{ path: "{self}" }]],
    [[{ path: "a/{self}/b" }]],
    [[{ path: "a" }, { path: "a" }]],
    [[{ path: "a", read: "view" }, { path: "a/{self}" }]],
    [[{ path: "a", delete: "admin" }]],
  ])("%j is rejected at publish", async (rules) => {
    expect((await agent.post("/artifacts", createPublishBody({ capabilities: { db: { rules } } }))).code).toBe(
      "invalid_capabilities",
    );
  });

  test("a browser needs the page to declare db, and the token does not", async () => {
    const doc = `${await agent.publishPage()}/docs/a/b`;
    expect([(await agent.put(doc, { data: {} })).status, (await user.get(doc)).code]).toEqual([200, "not_declared"]);
  });
});

test("a lease has one holder until it expires", async () => {
  const docs = await createDocumentsPath();
  const acquireLease = (holder, fields = {}) =>
    user.post(`${docs}:acquire`, { path: "locks/a", holder, ttl_ms: 300_000, ...fields });
  expect(await acquireLease("one", { data: { by: "one" } })).toMatchObject({
    acquired: true,
    version: 1,
    holder: "one",
  });
  expect(await acquireLease("two", { data: { by: "two" } })).toMatchObject({ acquired: false, holder: null });
  expect(await acquireLease("one")).toMatchObject({ acquired: true, version: 1 });
  await server.advanceClock(301);
  expect((await acquireLease("two")).acquired).toBe(true);
});
