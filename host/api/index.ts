// `@cratis/pi`: the host's public API, for packaged and external capabilities. docs/api.md describes it.
export { writeAtomically } from "../base/atomic-write.ts";
export { toPrintable } from "../base/format.ts";
export { getHintContent, hintPaths } from "../base/front-matter.ts";
export { nameMatcher, pathMatcher } from "../base/globs.ts";
export { isRecord, type JsonFile, readJson } from "../base/json.ts";
export { readMarkdown } from "../base/markdown.ts";
export { cliCommand } from "../base/package-root.ts";
export {
  isInside,
  nearestWith,
  realPath,
  relativePath,
} from "../base/paths.ts";
export { formatProblem, ignoreErrors, messageOf } from "../base/problems.ts";
export { schemaProblems } from "../base/schema.ts";
export { withinTime } from "../base/sync-timeout.ts";
export { createOutputDirectory, createOutputPath, removeExpiredFiles } from "../base/temporary-files.ts";
export { decodeText, readText } from "../base/text.ts";
export { raceWithSignal } from "../base/timeout.ts";
export { builtInTools, type McpServers, translateDeniedTools, translateToolName } from "../base/tool-names.ts";
export { truncateText } from "../base/truncate.ts";
export { findGitDirectories, findWorktreeCounterpart } from "../base/worktrees.ts";
export { appendToSystemPrompt, endsRun, type Message, onUnreportedRunEnd, recordUsage } from "../pi/adapter.ts";
export { getCommandLineApiKey, setCommandLineApiKey } from "../pi/api-key.ts";
export { type ChildSession, type ChildSessionOptions, startChildSession } from "../pi/child-session.ts";
export { addedTexts, ContextMemory } from "../pi/context-memory.ts";
export { watchIdle } from "../pi/idle.ts";
export { createLateSender, type LateMessage, type LateSender } from "../pi/late-messages.ts";
export { type Notice, onNotice } from "../pi/notice-events.ts";
export { confirmInPages, selectInPages } from "../pi/paged-dialogs.ts";
export { piCommand } from "../pi/pi-command.ts";
export { getPiSkillFiles } from "../pi/skills.ts";
export type { Capability } from "../plugins/capability.ts";
export { openBrowser } from "../process/open-browser.ts";
export { type Exit, type ProcessTree, programOnPath, spawnTree } from "../process/process-tree.ts";
export { type ParsedArguments, parseArguments, wordList } from "../shell/arguments.ts";
export type { ShellCommand } from "../shell/command.ts";
export { assertParsed, shellCommands } from "../shell/index.ts";
export { shellPaths } from "../shell/paths.ts";
export {
  appendText,
  callText,
  commandOf,
  resolvePath,
  type ToolEvent,
  targetPaths,
  touchedFiles,
} from "../shell/tool-calls.ts";
export type * from "./context.ts";
export type * from "./mcp.ts";
export type * from "./modules.ts";
