import { expect, test } from "vitest";
import { parenthesizeFunctions } from "../../scripts/build/eager-functions.ts";

const source = `
  const early = double$1(1);
  function double$1(value) { return value * 2; }
  function unlisted() { return 0; }
  const addOne = (value) => value + 1;
  const unlistedArrow = () => 0;
  const object = { factor: 3, async scale(value) { return value * this.factor; }, get size() { return 4; } };
  class Base { describe() { return "base"; } }
  class Counter extends Base {
    #count = 5;
    *values() { yield this.#increment(); }
    #increment() { return ++this.#count; }
    describe() { return "counter of " + super.describe(); }
  }
  class Early { value = this.#increment(); #increment() { return 7; } }
  export default [early, addOne(1), await object.scale(2), object.size, ...new Counter().values(),
    new Counter().describe(), Object.keys(new Counter()), new Early().value];`;

test("the build parenthesizes the listed functions, and the code behaves as before", async () => {
  const names = new Set(["double", "addOne", "scale", "size", "describe", "values", "#increment"]);
  const code = parenthesizeFunctions(source, names);

  const { default: results } = await import(`data:text/javascript,${encodeURIComponent(code)}`);

  expect(results).toEqual([2, 2, 6, 4, 6, "counter of base", [], 7]);
  const rewritten = ["double$1 = (function", "addOne = ((", "scale: (async function", "values = (function*"];
  const unchanged = ["function unlisted()", "unlistedArrow = () =>", "#increment() { return 7; }"];
  for (const text of [...rewritten, "#increment = (function", ...unchanged]) expect(code).toContain(text);
});
