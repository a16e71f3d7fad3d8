import Type, { type Static } from "typebox";
import { type ClaudeHookEvent, claudeHookEvents } from "../../../manifest/claude-hook-events.ts";
import { isRecord } from "../../base/json.ts";
import { getChild, type JsonNode, listChildren, type PluginReader } from "./reader.ts";

const Group = Type.Object({ matcher: Type.Optional(Type.String()), hooks: Type.Array(Type.Unknown()) });
const Handler = Type.Object({ type: Type.String() });
const CommandHandler = Type.Object({
  command: Type.String({ minLength: 1 }),
  timeout: Type.Optional(Type.Number({ exclusiveMinimum: 0 })),
});
/** The keys that go unchanged under the entry's `claude`. */
const protocolKeys = ["if", "shell", "async", "asyncRewake"];
const displayKeys = ["name", "description", "statusMessage", "rewakeSummary"];
const knownKeys = ["type", "command", "args", "timeout", "onFailure", ...protocolKeys, ...displayKeys];

function addHandler(reader: PluginReader, node: JsonNode, event: ClaudeHookEvent, matcher: string | undefined): void {
  if (!reader.validate(Handler, node)) return;
  const handler = node.value as Static<typeof CommandHandler> & Record<string, unknown>;
  if (handler.type !== "command") {
    reader.reportUnsupported(node, `the ${event} hook of type "${handler.type}"`);
    return;
  }
  if (!reader.validate(CommandHandler, node)) return;
  reader.reportOtherKeys(node, knownKeys, `a ${event} hook`);
  const { command, args, timeout, onFailure } = handler;
  const prefix = `${event.replace(/\B[A-Z]/g, "-$&").toLowerCase()}-hook`;
  const count = reader.entries.filter(({ value }) => isRecord(value) && String(value.id).startsWith(prefix)).length;
  const protocolValues = Object.entries(handler).filter(([key]) => protocolKeys.includes(key));
  const entry = {
    kind: "hook",
    id: count === 0 ? prefix : `${prefix}-${count + 1}`,
    event: claudeHookEvents[event],
    protocol: "claude-code",
    command,
    ...(args !== undefined && { args }),
    ...(timeout && { timeoutMs: Math.min(Math.ceil(timeout * 1000), 3_600_000) }),
    ...(onFailure === "block" && event === "PreToolUse" && { onError: "block" }),
    claude: { event, ...(matcher && { matcher }), ...Object.fromEntries(protocolValues) },
  };
  reader.addEntry(entry, node);
}

/** Adds the hooks of `node`, which maps Claude Code's events to matcher groups, with or without the `hooks` wrapper. */
export function addClaudeHooks(reader: PluginReader, node: JsonNode | undefined): void {
  if (node?.value === undefined) return;
  const isWrapped = isRecord(node.value) && "hooks" in node.value;
  if (isWrapped) reader.reportOtherKeys(node, ["$schema", "description", "hooks"], "a hooks file");
  const events = isWrapped ? getChild(node, "hooks") : node;
  if (!reader.validate(Type.Object({}), events)) return;
  for (const [event, groups] of listChildren(events)) {
    if (event === "$schema" || event === "description") continue;
    if (!Object.hasOwn(claudeHookEvents, event)) reader.reportUnsupported(groups, `"${event}" hooks`);
    else if (reader.validate(Type.Array(Type.Unknown()), groups)) {
      for (const [, group] of listChildren(groups)) {
        if (!reader.validate(Group, group)) continue;
        const { matcher } = group.value as Static<typeof Group>;
        for (const [, handler] of listChildren(getChild(group, "hooks"))) {
          addHandler(reader, handler, event as ClaudeHookEvent, matcher);
        }
      }
    }
  }
}
