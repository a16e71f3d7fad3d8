import { defineTool } from "./define-tool.ts";

export default defineTool<"tags">(async (_args, call) => {
  const { tags } = await call.request("GET", "/api/tags", { requiredFields: ["tags"] });
  return {
    tags: tags.map(({ name, colour, description = null, count = null }) => ({ name, colour, description, count })),
  };
});
