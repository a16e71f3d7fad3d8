import MarkdownIt from "markdown-it";

// Raw HTML is disabled by default and renders as text. Images are disabled so that a comment causes no request.
const markdown = new MarkdownIt({ linkify: true, breaks: true }).disable("image");
markdown.validateLink = (url) => /^(https?:\/\/|mailto:)/i.test(url);
markdown.renderer.rules.link_open = (tokens, index, options, _env, renderer) => {
  if (!tokens[index]?.attrGet("href")) return "<a>";
  tokens[index].attrSet("target", "_blank");
  tokens[index].attrSet("rel", "noopener noreferrer");
  return renderer.renderToken(tokens, index, options);
};

/** Renders untrusted Markdown `text` as HTML that is safe to insert into the viewer. */
export function renderMarkdown(text: string): string {
  return markdown.render(text);
}
