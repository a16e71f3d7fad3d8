import { type HookModule, touchedFiles } from "@cratis/pi";
import { rulesHeading, takePendingRules } from "./pending-rules.ts";

const deliverRules: HookModule<"tool_result"> = async (event, context) => {
  if (event.isError) return;
  const files = await touchedFiles(event, context);
  if (files.length === 0) return;
  const { pending, matchedFiles } = takePendingRules(files, context);
  if (pending.length === 0) return;
  for (const { id, text } of pending) context.recordDelivery(id, text.length);
  const title = `${rulesHeading} Rules for ${matchedFiles.join(", ")} and files like it:\n`;
  // One part for each rule, so that the size limit applies to a rule and not to their sum.
  const parts = pending.map(({ text }, index) => ({
    type: "text" as const,
    text: `${index === 0 ? title : ""}\n${text}`,
  }));
  return { content: [...event.content, ...parts], structuredContent: event.structuredContent };
};

export default deliverRules;
