import Type, { type Static, type TProperties } from "typebox";
import { type ClaudeHookEvent, claudeHookEvents } from "../claude-hook-events.ts";
import {
  createClosedObject,
  createIdentifier,
  createObjectSchemaType,
  createRecord,
  createString,
  createStringList,
  Exposure,
} from "./common.ts";
import { conditionKeys } from "./condition.ts";

const ConsentRequirement = Type.Union([
  createClosedObject({
    option: createString("An option's name."),
    value: Type.Unknown({ description: "The value that a repository may set only with consent." }),
    because: createString("What that value does, for the consent prompt."),
  }),
  createClosedObject({
    file: createString(
      "A path under the project root; `context.hasConsent(file)` returns whether consent was granted.",
    ),
    mentioning: Type.Optional(
      createStringList(
        "Request consent only if the file contains one of these strings, ignoring letter case and whitespace.",
      ),
    ),
    because: createString("What that file does, for the consent prompt."),
  }),
]);

/** Keys that are valid on one capability, or on a plugin for all of its capabilities. */
export const sharedKeys = {
  ...conditionKeys,
  options: Type.Optional(
    createObjectSchemaType("A JSON Schema, with defaults, for the options that `ai.json` may set."),
  ),
  needsConsent: Type.Optional(
    Type.Array(ConsentRequirement, { description: "Options and files that a repository may use only with consent." }),
  ),
};

const createEntrySchema = <Kind extends string, Properties extends TProperties>(
  kind: Kind,
  description: string,
  properties: Properties,
) => createClosedObject({ kind: Type.Literal(kind, { description }), ...properties, ...sharedKeys }, description);

const id = createIdentifier("Its name within the plugin. The full id is `<plugin>/<id>`.");
const module = createString("A `.ts`, `.js` or `.mjs` file, relative to the manifest, imported on first use.");
const createOptionalStringMap = (description: string) => Type.Optional(createRecord(Type.String(), description));
const createOptionalTimeout = (description: string) =>
  Type.Optional(Type.Integer({ minimum: 1, maximum: 3_600_000, description }));

const markdownKeys = {
  id: Type.Optional(createIdentifier("Its name within the plugin; the file's name by default. With a glob, a prefix.")),
  file: createString("A Markdown file relative to the manifest, or a glob that gives one capability per match."),
  prefix: Type.Optional(createIdentifier("For one file, a prefix of its id: `<plugin>/<prefix>/<id>`.")),
  syntax: Type.Optional(
    Type.Enum(["claude-code", "gemini"], {
      description: "The tool whose placeholders the text uses; Pi's by default.",
    }),
  ),
};

const ruleKeys = {
  ...markdownKeys,
  paths: Type.Optional(
    createStringList(
      "Globs, relative to the project root, of the files that it applies to. Defaults to those in its front matter.",
    ),
  ),
  scope: Type.Optional(
    createString("A directory of the project. The rule applies only in it, and its globs start there."),
  ),
  filterByLanguage: Type.Optional(
    Type.Boolean({
      description: "Active only if `languages` includes a language that its globs' file extensions imply.",
    }),
  ),
};

export const hookEvents = [
  "tool_call",
  "tool_result",
  "input",
  "before_agent_start",
  "agent_start",
  "agent_end",
  "agent_before_settle",
  "turn_start",
  "turn_end",
  "message_end",
  "context",
  "user_bash",
  "model_select",
  "session_start",
  "session_before_compact",
  "session_compact",
  "session_tree",
  "session_shutdown",
] as const;

export const entrySchemas = {
  tool: createEntrySchema("tool", "A tool that the model can call.", {
    id,
    name: Type.String({ pattern: "^[A-Za-z][A-Za-z0-9_-]*$", maxLength: 64, description: "The name the model calls." }),
    description: createString("What it does, for the model."),
    parameters: Type.Optional(createObjectSchemaType("A JSON Schema for its arguments.")),
    module,
    exposure: Type.Optional(Exposure),
    destructive: Type.Optional(
      Type.Boolean({ description: "Declare it directly on a Pi whose other extensions cannot see on-demand calls." }),
    ),
    sequential: Type.Optional(Type.Boolean({ description: "Never run it in parallel with other tool calls." })),
  }),
  hook: createEntrySchema("hook", "A module, a command or a message that reacts to one of Pi's events.", {
    id: Type.String({
      pattern: "^[A-Za-z0-9][A-Za-z0-9._-]*(/[A-Za-z0-9][A-Za-z0-9._-]*)?$",
      maxLength: 100,
      description: "Its name within the plugin. With `<id>/<name>`, the settings of `<id>` also apply to it.",
    }),
    event: Type.Enum(hookEvents, { description: "The Pi event." }),
    description: Type.Optional(createString("What it does, for `explain`.")),
    match: Type.Optional(
      createClosedObject(
        {
          tools: Type.Optional(createStringList("Tool names. `*` matches any text.")),
          paths: Type.Optional(createStringList("Globs, from the project root, over the files that the call names.")),
          pattern: Type.Optional(createString("A regular expression over the call's command or written text.")),
        },
        "The tool calls that it applies to; all given keys must match. Tested before the module is imported.",
      ),
    ),
    module: Type.Optional(module),
    message: Type.Optional(
      createString("In place of a module: why `tool_call` is blocked, or advice for a `tool_result`."),
    ),
    command: Type.Optional(
      createString(
        "In place of a module: a program that runs without a shell, with the event as JSON on standard input. With `protocol` and no `args`, a shell command.",
      ),
    ),
    args: Type.Optional(
      Type.Array(Type.String(), {
        description: "The command's arguments. Literal except for `${pluginRoot}`, `${pluginData}` and `${file}`.",
      }),
    ),
    env: createOptionalStringMap("Variables to add to the command's environment. `${NAME}` expands from Pi's."),
    protocol: Type.Optional(
      Type.Literal("claude-code", {
        description:
          "Gives `command` Claude Code's input, shell, exit codes and JSON output. Write `command` and `args` as in `hooks.json`: the host supplies `${CLAUDE_PLUGIN_ROOT}`, `${CLAUDE_PLUGIN_DATA}`, `${CLAUDE_PROJECT_DIR}` and, from the options, `${user_config.KEY}`.",
      }),
    ),
    claude: Type.Optional(
      createClosedObject(
        {
          event: Type.Optional(
            Type.Enum(Object.keys(claudeHookEvents) as ClaudeHookEvent[], {
              description: "Claude Code's event. Needed only for `PostToolUseFailure` and `SubagentStop`.",
            }),
          ),
          matcher: Type.Optional(
            Type.String({ description: "Claude Code's `matcher`: names separated by `|`, or a regular expression." }),
          ),
          if: Type.Optional(createString("A permission rule, such as `Bash(git *)`, that the tool call must match.")),
          shell: Type.Optional(Type.Enum(["bash", "powershell"], { description: "The shell; `bash` by default." })),
          async: Type.Optional(Type.Boolean({ description: "Runs in the background, and so decides nothing." })),
          asyncRewake: Type.Optional(
            Type.Boolean({ description: "Runs in the background, and sends its output to the model on exit code 2." }),
          ),
        },
        "With `protocol`: the keys of Claude Code's hook that have no equivalent in this entry.",
      ),
    ),
    maxContinuations: Type.Optional(
      Type.Integer({
        minimum: 0,
        maximum: 1000,
        description:
          "How often an `agent_before_settle` hook may continue one prompt's run; 3 by default. With `protocol`, the default is Claude Code's limit.",
      }),
    ),
    timeoutMs: createOptionalTimeout(
      "Its timeout in milliseconds: 10,000 by default, 60,000 for a command, and 600,000 at `agent_before_settle` or for most events with `protocol`.",
    ),
    onError: Type.Optional(
      Type.Enum(["block", "warn"], {
        description:
          "The action when the hook fails: `block` by default for a guard, or for `tool_call` without `protocol`; else `warn`.",
      }),
    ),
    guard: Type.Optional(
      Type.Boolean({
        description: "Runs after the other hooks, and a repository needs consent to disable it or change its options.",
      }),
    ),
  }),
  rule: createEntrySchema("rule", "Text for the system prompt. One that has a scope becomes path guidance.", ruleKeys),
  "path-guidance": createEntrySchema(
    "path-guidance",
    "Text that is sent when a tool call first accesses a matching file.",
    ruleKeys,
  ),
  skill: createEntrySchema("skill", "An Agent Skills `SKILL.md`.", {
    ...markdownKeys,
    exposure: Type.Optional(Exposure),
  }),
  prompt: createEntrySchema("prompt", "A prompt template, which becomes a slash command.", {
    ...markdownKeys,
    name: Type.Optional(createIdentifier("The command name of one file; the file's name by default.")),
  }),
  agent: createEntrySchema("agent", "An agent for the `subagent` tool.", markdownKeys),
  command: createEntrySchema("command", "A slash command that is also a `cratis-pi` subcommand.", {
    id,
    name: createIdentifier("The command name, without the slash."),
    description: createString("What it does, for the command list."),
    subcommands: Type.Optional(createStringList("Subcommand names to offer as completions.")),
    module,
  }),
  service: createEntrySchema("service", "Code that starts in the background with the session and stops with it.", {
    id,
    description: Type.Optional(createString("What it does, for `explain`.")),
    module,
  }),
  "mcp-server": createEntrySchema("mcp-server", "An MCP server, whose tools are named `<id>_<tool>`.", {
    id: Type.String({ pattern: "^[A-Za-z0-9][A-Za-z0-9_-]*$", maxLength: 40, description: "Its tools' prefix." }),
    description: Type.Optional(createString("What its tools are for, in a line, for the model.")),
    command: Type.Optional(
      createString("The program to run, without a shell. `${pluginRoot}` and `${pluginData}` expand."),
    ),
    args: Type.Optional(
      Type.Array(Type.String(), { description: "Its arguments. `${pluginRoot}` and `${pluginData}` expand." }),
    ),
    cwd: Type.Optional(
      createString("Its working directory, relative to the project root, which is the default. Expands as `args`."),
    ),
    env: createOptionalStringMap("Variables to add to its environment. `${NAME}` and `${NAME:-default}` expand."),
    url: Type.Optional(
      Type.String({
        pattern: "^(https?://|\\$\\{)",
        description: "In place of `command`: an HTTP endpoint. Expands as `env`.",
      }),
    ),
    transport: Type.Optional(
      Type.Enum(["http", "sse"], {
        description: "The transport of `url`: `http` for Streamable HTTP, the default, or `sse` for legacy HTTP+SSE.",
      }),
    ),
    headers: createOptionalStringMap("Headers for `url`. They expand as `env`."),
    oauth: Type.Optional(
      createClosedObject(
        {
          clientId: Type.Optional(createString("A registered client's id, in place of dynamic registration.")),
          clientSecret: Type.Optional(createString("That client's secret. Expands as `env`.")),
          clientMetadataUrl: Type.Optional(
            Type.String({ pattern: "^https://", description: "The URL of a Client ID Metadata Document." }),
          ),
          scope: Type.Optional(
            createString("Space-separated scopes to request, besides those that the server requires."),
          ),
          callbackPort: Type.Optional(
            Type.Integer({ minimum: 1, maximum: 65_535, description: "The loopback port of the redirect URI." }),
          ),
        },
        "The OAuth client for `url`. Without it, the client registers itself at the first login.",
      ),
    ),
    singleThreaded: Type.Optional(
      Type.Boolean({ description: "It cannot answer a ping during a call, so a timeout never stops it." }),
    ),
    variables: Type.Optional(
      Type.Enum(["none", "all"], {
        description:
          "`none` keeps the entry literal except for `${pluginRoot}` and `${pluginData}`. `all` also expands `${NAME}` in `command`, `args` and `cwd`.",
      }),
    ),
    startTimeoutMs: createOptionalTimeout(
      "The timeout in milliseconds for starting and listing its tools; 15,000 by default.",
    ),
    timeoutMs: createOptionalTimeout(
      "The timeout in milliseconds for a call without a response or progress; 60,000 by default.",
    ),
    module: Type.Optional(module),
    exposure: Type.Optional(Exposure),
  }),
};

export type KindName = keyof typeof entrySchemas;
export type Entry<Kind extends KindName = KindName> = { [Name in KindName]: Static<(typeof entrySchemas)[Name]> }[Kind];
export type HookEvent = (typeof hookEvents)[number];
export type ConsentRequirement = Static<typeof ConsentRequirement>;
