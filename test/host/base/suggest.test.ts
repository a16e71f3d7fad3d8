import { expect, test } from "vitest";
import { findNearestMatch } from "../../../host/base/suggest.ts";

const candidates = ["stats", "status", "test", "add"];

test.each([
  ["stauts", "status"],
  ["STAUTS", "status"],
  ["stast", "stats"],
  ["tset", "test"],
  ["dad", "add"],
  ["statuss", "status"],
  ["Stats", "stats"],
  ["tste", undefined],
  ["", undefined],
])("the nearest match of %j is %j, in either order of the candidates", (word, expected) => {
  expect([findNearestMatch(word, candidates), findNearestMatch(word, candidates.toReversed())]).toEqual([
    expected,
    expected,
  ]);
});
