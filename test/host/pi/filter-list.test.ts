import { expect, test } from "vitest";
import { decodeTypedText } from "../../../host/pi/filter-list.ts";

test.each([
  ["a letter", "é", "é"],
  ["a paste", "\u001b[200~write\nguard\u001b[201~", "writeguard"],
  ["a Kitty key", "\u001b[97u", "a"],
  ["a shifted Kitty key", "\u001b[45:95;2u", "_"],
  ["Ctrl with a Kitty key", "\u001b[97;5u", ""],
  ["a Kitty function key", "\u001b[57376u", ""],
  ["an arrow", "\u001bOC", ""],
  ["Tab", "\t", ""],
])("decodes %s", (_name, data, text) => {
  expect(decodeTypedText(data)).toBe(text);
});
