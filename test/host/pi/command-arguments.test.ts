import * as fc from "fast-check";
import { expect, test } from "vitest";
import { splitCommandArguments } from "../../../host/pi/command-arguments.ts";

test.each([
  [" \t", []],
  ["don't stop, it's the users' café's", ["don't", "stop,", "it's", "the", "users'", "café's"]],
  [`"a b" 'c  d' "" "it's" 'don't stop' 'say "e"'`, ["a b", "c  d", "", "it's", "don't stop", 'say "e"']],
  [`key="a b" --command='c d' "e f"/g`, ["key=a b", "--command=c d", "e f/g"]],
  [`'tis a 5" nail`, ["'tis", "a", '5"', "nail"]],
  [String.raw`"C:\My Files\" D:\O'Neil\a`, ["C:\\My Files\\", String.raw`D:\O'Neil\a`]],
])("%j has the arguments %j", (line, expected) => {
  expect(splitCommandArguments(line)).toEqual(expected);
});

test("double quotes keep any text without them as one argument", async () => {
  const text = fc.string({ unit: fc.constantFrom("a", "é", " ", "'", "\\", "\n", "$1", "=") });
  const property = fc.property(fc.array(text), (args) => {
    expect(splitCommandArguments(args.map((argument) => `"${argument}"`).join(" "))).toEqual(args);
  });
  await fc.assert(property, { seed: 16 });
});
