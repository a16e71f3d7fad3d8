import initDefaults from "../../manifest/init-defaults.json" with { type: "json" };

const optOutFlags = initDefaults.enabledPlugins.map((plugin) => `[--no-${plugin}]`).join(" ");

/** The arguments and description of each host command. */
export const commandUsage = {
  status: ["[plugin or glob] [--all] [--json]", "Summarize the plugins, or list capabilities with reason and cost"],
  explain: [
    "<path or id> | --command <shell>",
    "Show what matches a file, why a capability is on or off, or what guards decide",
  ],
  stats: ["[--all] [--json]", "Show this session's calls, blocks, failures, time and characters (in Pi only)"],
  validate: ["[--strict] [--budget CHARS]", "Fail on an error or an exceeded budget, and with --strict on a warning"],
  init: [
    `[--profile ID]... [--project-files] ${optOutFlags}`,
    "Write .cratis/ai.json, with profiles proposed from the project's files",
  ],
  enable: ["<id>...", "Enable plugins, capabilities or globs"],
  disable: ["<id>...", "Disable plugins, capabilities or globs"],
  add: ["<source> [plugin...] [--user]", "Download a Git or npm source, pin it and list it in ai.json"],
  install: ["", "Download the sources that the lock file pins"],
  update: ["[name...] [--user]", "Move pins to the newest revision in their range or ref"],
  remove: ["<name> [--user]", "Remove a source and its pin"],
  trust: ["", "Allow what this project asks to run"],
  untrust: ["", "Withdraw all consent for this project"],
  mcp: [
    "[<action> <id>]",
    "List MCP servers, or for one: add, remove, login [--no-browser], logout, reconnect, logs, prompt",
  ],
  new: ["<name>", "Scaffold a plugin in .cratis/capabilities"],
  types: ["", "Regenerate the argument and option types of your plugins"],
  test: ["<name>", "Run a plugin's *.test.ts files (in a shell only)"],
} as const;

export type HostCommandName = keyof typeof commandUsage;
