import { appendText, type BaseContext, type HookModule, messageOf, touchedFiles } from "@cratis/pi";
import { isEnvironmentFlagSet } from "../guard.ts";
import { loadPatterns } from "./patterns.ts";
import { createScannedFile, type ScannedFile } from "./scanned-file.ts";
import { createScanner } from "./scanner.ts";

const createChecks = (context: BaseContext) =>
  new Set(
    loadPatterns(context).map((pattern) => ({
      pattern,
      scan: createScanner(pattern),
      reportedPaths: new Set<string>(),
    })),
  );

function scanFile(file: ScannedFile, context: BaseContext): string[] {
  const checks = context.state(createChecks);
  return [...checks].flatMap((check) => {
    const { pattern, scan, reportedPaths } = check;
    try {
      const lineNumber = reportedPaths.has(file.path) ? undefined : scan(file);
      if (lineNumber === undefined) return [];
      reportedPaths.add(file.path);
      return `- ${file.path}:${lineNumber} (${[pattern.id, pattern.rule ?? []].flat().join(", ")}): ${pattern.message}`;
    } catch (error) {
      checks.delete(check);
      const warning = `Scan pattern "${pattern.id}" failed and is disabled for this session: ${messageOf(error)}`;
      context.notify(warning, "warning");
      return `- ${warning}`;
    }
  });
}

const scanWrittenFile: HookModule<"tool_result"> = async (event, context) => {
  if (event.isError || isEnvironmentFlagSet("CRATIS_HOOKS_SKIP_SCAN")) return;
  const [path] = await touchedFiles(event, context);
  const findings = path === undefined ? [] : scanFile(createScannedFile(path, context.projectRoot), context);
  if (findings.length === 0) return;
  return appendText(event, ["[cratis-hooks] Advice on what you wrote; nothing was blocked:", ...findings].join("\n"));
};

export default scanWrittenFile;
