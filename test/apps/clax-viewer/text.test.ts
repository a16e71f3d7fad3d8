import * as fc from "fast-check";
import { expect, test } from "vitest";
import { renderMarkdown } from "../../../apps/clax-viewer/ui/markdown.ts";
import { checkPath } from "../../../capabilities/clax/protocol/document-paths.ts";

const propertyOptions = { seed: 7, numRuns: 1000 };
const createTextArbitrary = (...pieces) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((parts) => parts.join(""));

test("a comment renders only formatting tags, and links only to the web and mail", async () => {
  const formatting = /<\/?(p|br|em|strong|s|code|pre|blockquote|ul|ol|li|h\d|hr|a)>|<code class="language-[^"<>]*">/g;
  const link = /<a href="(https?:\/\/|mailto:)[^"<>]*"( title="[^"<>]*")? target="_blank" rel="noopener noreferrer">/g;
  const pieces = ["[x](", "![x](", ")", "<", ">", '"', "\n", "**", "```", " ", "<script>", "<img src=x onerror=y>"];
  const urls = [
    "https://example.com/",
    "javascript:x",
    "JaVa&#115;cript:x",
    "data:text/html,x",
    "//example.com",
    "/a/x",
  ];
  const links = urls.flatMap((url) => [`[x](${url})`, `![x](${url})`, `<${url}>`]);
  const isSafe = (text) => !renderMarkdown(text).replace(link, "").replace(formatting, "").includes("<");

  await fc.assert(fc.property(createTextArbitrary(...pieces, ...urls, ...links), isSafe), propertyOptions);
  expect(renderMarkdown("see https://example.com/")).toMatch(link);
});

test("a valid document path is unchanged by URL normalization", async () => {
  const arbitrary = createTextArbitrary("a", "a/b", "/", "/", ".", "..", "%2e", "\\", "?", "#", ":", "@", "\n");
  const validPaths = (await fc.sample(arbitrary, propertyOptions)).filter((path) => {
    try {
      return checkPath(path, "document");
    } catch {
      return false;
    }
  });

  expect(validPaths.length).toBeGreaterThan(10);
  for (const path of validPaths) expect(new URL(`http://localhost/docs/${path}`).pathname).toBe(`/docs/${path}`);
});
