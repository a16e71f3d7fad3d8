import { isDeepStrictEqual } from "node:util";
import * as fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { AccessControl } from "../../../apps/clax-server/access.ts";
import { decodeFiles } from "../../../apps/clax-server/artifacts/files.ts";
import { mergePatch } from "../../../apps/clax-server/documents/edits.ts";
import { accessLevels, getPermissions } from "../../../apps/clax-server/documents/rules.ts";
import { compareValues } from "../../../apps/clax-server/documents/values.ts";
import { isObject } from "../../../apps/clax-server/schemas.ts";
import { checkName, deriveName } from "../../../apps/clax-server/sessions/names.ts";
import { extractMentions } from "../../../apps/clax-server/threads/comments.ts";
import { quoteText } from "../../../capabilities/clax/protocol/text.ts";

fc.configureGlobal({ seed: 7580, numRuns: 300 });
const anyText = fc.string({
  unit: fc.oneof(
    fc.string({ unit: "binary", maxLength: 1 }),
    fc.constantFrom("\n", "\u0085", "\u2028", '"', "\\", "-", "/", "a"),
  ),
  maxLength: 60,
});
const jsonValue = fc.jsonValue({ maxDepth: 3 }).map((value) => JSON.parse(JSON.stringify(value)));

describe("compareValues", () => {
  // U+FFFD precedes U+1F600 in UTF-8, and follows it in UTF-16.
  const ascending = [
    ...[null, false, true, -1.5, 0, 2, 10],
    ...["", "10", "2", "Z", "a", "\ufffd", "\u{1f600}"],
    ...[[], [null], [2], [2, 1], [10], ["a"]],
    ...[{ a: 1 }, { a: 2 }, { b: 0 }],
  ];

  test("orders by type, then by value", () => {
    const signs = ascending.map((a) => ascending.map((b) => Math.sign(compareValues(a, b))));
    expect(signs).toEqual(ascending.map((_a, row) => ascending.map((_b, column) => Math.sign(row - column))));
  });

  test("returns 0 exactly for deeply equal values, regardless of key order", async () => {
    expect(compareValues({ a: 1, b: { c: 2, d: 3 } }, { b: { d: 3, c: 2 }, a: 1 })).toBe(0);
    await fc.assert(
      fc.property(jsonValue, jsonValue, (a, b) => {
        expect(compareValues(a, structuredClone(a))).toBe(0);
        expect(compareValues(a, b) === 0).toBe(isDeepStrictEqual(a, b));
      }),
    );
  });

  test("is antisymmetric and transitive", async () => {
    await fc.assert(
      fc.property(fc.array(jsonValue, { minLength: 3, maxLength: 6 }), (values) => {
        const sorted = values.toSorted(compareValues);
        for (const [index, a] of sorted.entries()) {
          for (const b of sorted.slice(index + 1)) {
            expect(compareValues(a, b)).toBeLessThanOrEqual(0);
            expect(Math.sign(compareValues(a, b)) + Math.sign(compareValues(b, a))).toBe(0);
          }
        }
      }),
    );
  });
});

describe("mergePatch", () => {
  const deleteMarker = { __delete__: true };
  const createObjectArbitrary = (value) =>
    fc.dictionary(fc.constantFrom("a", "b", "c"), value, { noNullPrototype: true });

  test("merges nested objects, replaces arrays and applies nested delete markers", () => {
    const base = { nested: { unchanged: 1, changed: 2, deleted: 3 }, list: [1, 2], scalar: 1 };
    const patch = { nested: { changed: 4, deleted: deleteMarker }, list: [3], scalar: { a: 1, b: deleteMarker } };
    expect(mergePatch(base, patch)).toStrictEqual({
      nested: { unchanged: 1, changed: 4 },
      list: [3],
      scalar: { a: 1 },
    });
  });

  test("treats __proto__ as an ordinary key", () => {
    const json = '{"__proto__":{"a":1}}';
    expect(JSON.stringify(mergePatch({}, JSON.parse(json)))).toBe(json);
  });

  test("sets patched keys, removes marked keys and preserves the others", async () => {
    const replacement = jsonValue.filter((value) => !isObject(value));
    const patches = createObjectArbitrary(fc.oneof(replacement, fc.constant(deleteMarker)));
    await fc.assert(
      fc.property(createObjectArbitrary(jsonValue), patches, (base, patch) => {
        const expected = Object.entries({ ...base, ...patch }).filter(([, value]) => value !== deleteMarker);
        expect(mergePatch(base, patch)).toEqual(Object.fromEntries(expected));
      }),
    );
  });

  test("is idempotent and does not mutate its arguments", async () => {
    const object = createObjectArbitrary(fc.oneof(jsonValue, fc.constant(deleteMarker)));
    await fc.assert(
      fc.property(object, object, (base, patch) => {
        const originalJson = JSON.stringify([base, patch]);
        expect(mergePatch(mergePatch(base, patch), patch)).toEqual(mergePatch(base, patch));
        expect(JSON.stringify([base, patch])).toBe(originalJson);
      }),
    );
  });
});

test.each([
  ["view", "notes/a", true, false],
  ["interact", "notes/a", true, true],
  ["interact", "private/a", false, false],
  ["admin", "private/a", true, false],
  ["interact", "private/shared", true, false],
  ["interact", "data/users/me/a", true, true],
  ["owner", "data/users/other/a", false, false],
])("level %s at %s has read %s and write %s", (level, path, read, write) => {
  const rules = [
    { path: "private", read: "admin", write: "owner" },
    { path: "private/shared", read: "view" },
  ];
  expect(getPermissions(rules, { level, viewerId: "me" }, path)).toEqual({ read, write });
});

test("write permission implies read permission, and permissions are monotonic in the level", async () => {
  const path = fc.array(fc.constantFrom("a", "b", "me"), { maxLength: 3 }).map((segments) => segments.join("/"));
  const level = fc.option(fc.constantFrom(...accessLevels), { nil: undefined });
  const rules = fc.array(
    fc.record({
      path: fc.oneof(
        path,
        path.map((prefix) => `${prefix || "a"}/{self}`),
      ),
      read: level,
      write: level,
    }),
    { maxLength: 4 },
  );
  await fc.assert(
    fc.property(rules, path, (rules, path) => {
      const granted = accessLevels.slice(1).map((level) => getPermissions(rules, { level, viewerId: "me" }, path));
      return granted.every(
        ({ read, write }, index) =>
          read >= write && granted.slice(index).every((higher) => higher.read >= read && higher.write >= write),
      );
    }),
  );
});

test("deriveName returns a valid, unused name for any repository and branch", async () => {
  await fc.assert(
    fc.property(fc.oneof(anyText, fc.constant("me"), fc.constant("x".repeat(40))), anyText, (repo, branch) => {
      const usedNames = [];
      while (usedNames.length < 4) {
        const name = deriveName({ harness: "pi", repo, branch }, usedNames);
        checkName(name, usedNames);
        usedNames.push(name);
      }
    }),
  );
});

test("quoteText returns one line that parses back to its input", async () => {
  await fc.assert(
    fc.property(
      anyText,
      (text) => !/[\p{Cc}\u2028\u2029]/u.test(quoteText(text)) && JSON.parse(quoteText(text)) === text,
    ),
  );
});

test("base64 decodes with or without padding and line breaks", async () => {
  await fc.assert(
    fc.property(fc.uint8Array({ maxLength: 30 }), (bytes) => {
      const padded = Buffer.from(bytes).toString("base64");
      const encodings = [padded, padded.replaceAll("=", ""), padded.replace(/.{5}/g, "$&\r\n")];
      return encodings.every((content) =>
        decodeFiles({ a: { content, encoding: "base64" } })
          .get("a")
          .bytes.equals(bytes),
      );
    }),
  );
});

test.each([
  ["@agent", true],
  ["Fix it, @agent.", true],
  ["(@agent) go", true],
  ["@Agent", false],
  ["me@agent", false],
  ["é@agent", false],
  [".@agent", false],
  ["@agents", false],
  ["@agent-2", false],
  ["@agent.example", false],
])("%s mentions the agent: %s", (body, expected) => {
  expect(extractMentions({ body, via_page: false }).includes("agent")).toBe(expected);
});

test("a sign-in code is single-use and expires after two minutes, and a site cookie is valid for one artifact", () => {
  vi.useFakeTimers();
  const access = new AccessControl("secret");
  const [redeemedCode, expiredCode] = [access.issueLogin("/inbox"), access.issueLogin("/")];
  expect([access.redeemLogin(redeemedCode)?.next, access.redeemLogin(redeemedCode)]).toEqual(["/inbox", undefined]);
  vi.advanceTimersByTime(121_000);
  expect(access.redeemLogin(expiredCode)).toBeUndefined();
  vi.useRealTimers();

  expect([
    access.redeemSiteCode("b", access.issueSiteCode("a")),
    access.redeemLogin(access.issueSiteCode("a")),
  ]).toEqual([undefined, undefined]);
  const cookie = access.redeemSiteCode("a", access.issueSiteCode("a"));
  expect([access.isSiteKey("a", cookie), access.isSiteKey("b", cookie), access.isOwnerCookie(cookie)]).toEqual([
    true,
    false,
    false,
  ]);
});
