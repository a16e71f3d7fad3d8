import * as fc from "fast-check";
import picomatch from "picomatch";
import { expect, test } from "vitest";
import { nameMatcher, pathMatcher } from "../../../host/base/globs.ts";
import { createPathArbitrary, runOptions } from "./arbitraries.ts";

test("nameMatcher agrees with picomatch on names and prefixes", async () => {
  const id = fc.array(fc.constantFrom("a", "B", "ab"), { minLength: 1, maxLength: 3 }).map((parts) => parts.join("/"));
  await fc.assert(
    fc.property(id, fc.constantFrom("", "*", "/*"), id, (stem, tail, name) => {
      expect(nameMatcher([stem + tail])(name)).toBe(picomatch.isMatch(name, stem + tail, { bash: true, nocase: true }));
    }),
    { ...runOptions, numRuns: 500 },
  );
});

test("pathMatcher agrees with picomatch", async () => {
  const globs = createPathArbitrary("a", "B", "a.b", "*", "**", "a*", "{a,B/a}", "[ab]", "@(a|B)", "!(a)");
  await fc.assert(
    fc.property(globs, createPathArbitrary("a", "b", "B", "a.b"), fc.boolean(), (glob, path, nocase) => {
      expect(pathMatcher([glob], { ignoreCase: nocase })(path)).toBe(picomatch.isMatch(path, glob, { nocase }));
    }),
    { ...runOptions, numRuns: 2000 },
  );
});

test.each([
  [["src\\**\\*.cs"], ["src/a/b.cs"], ["lib/b.cs"]],
  [["./src/*", "/lib/*", ""], ["src/a", "lib/a"], ["a/src/a"]],
  [["vendor/"], ["vendor/a/b"], ["vendors/a"]],
  [["src/**", "!**/*.test.ts"], ["src/a.ts"], ["src/a.test.ts", "b.ts"]],
  [["!docs/**"], ["a.ts"], ["docs/a.md"]],
  [["app/(auth)/[id]/*"], ["app/(auth)/[id]/a"], ["app/auth/[id]/a"]],
  [["app\\(auth)\\[id]\\*"], ["app/(auth)/[id]/a"], ["app(auth)[id]/a"]],
  [["app/\\(auth\\)/\\[id\\]/*"], ["app/(auth)/[id]/a"], ["app/(auth)/i/a"]],
  [["!(b)/*.+(ts|js)"], ["a/x.js"], ["b/x.js", "a/x.cs"]],
  [["**/for_*/**/when_*/**/*.{cs,ts}"], ["a/for_b/when_c/d.cs"], ["a/for_b/d.cs"]],
])("the globs %j match %j and not %j", (globs, matching, others) => {
  expect([...matching, ...others].filter(pathMatcher(globs))).toEqual(matching);
});

test.each([`${"*a".repeat(30)}b`, `${"{a,a}".repeat(60)}b`, "*".repeat(100_000)])(
  "rejects a glob with catastrophic backtracking (%#)",
  (glob) => expect(() => pathMatcher([glob])("a".repeat(200))).toThrow("too complex"),
);

test("the error for a long glob does not split a surrogate pair", () => {
  const prefix = "*".repeat(79);
  expect(() => pathMatcher([`${prefix}😀${"*".repeat(100_000)}`])("a")).toThrow(`"${prefix}" is too complex`);
});
