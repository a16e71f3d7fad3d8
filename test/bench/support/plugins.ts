import type { Files } from "@cratis/pi/testing";

/** Plugins of ten capabilities each: three on-demand tools, two hooks, a guard, three path rules and a command. */
export function generatePlugins(count: number): Files {
  const files: Files = {};
  for (let pluginIndex = 0; pluginIndex < count; pluginIndex++) {
    const name = `team${pluginIndex}`;
    const directory = `.cratis/capabilities/${name}`;
    const parameters = { type: "object", properties: { text: { type: "string" } }, required: ["text"] };
    const addModule = (id: string) => {
      files[`${directory}/${id}.ts`] = 'throw new Error("imported before its first use");\n';
      return `./${id}.ts`;
    };
    const capabilities = [0, 1, 2].flatMap((index) => {
      files[`${directory}/rule${index}.md`] =
        `---\napplyTo: "${name}/area${index}/**/*.{cs,ts}"\n---\n${"Do it well. ".repeat(50)}\n`;
      const match = { tools: ["write", "edit"], paths: [`${name}/area${index}/**`] };
      const action =
        index === 0 ? { message: "Generated files are read-only." } : { module: addModule(`hook${index}`) };
      return [
        {
          kind: "tool",
          id: `tool${index}`,
          name: `${name}_tool${index}`,
          description: "Does a thing.",
          parameters,
          exposure: "on-demand",
          module: addModule(`tool${index}`),
        },
        { kind: "hook", id: `hook${index}`, event: "tool_call", match, ...action },
        { kind: "rule", id: `rule${index}`, file: `./rule${index}.md` },
      ];
    });
    const command = {
      kind: "command",
      id: "report",
      name: `${name}-report`,
      description: "Reports.",
      module: addModule("report"),
    };
    files[`${directory}/manifest.json`] = {
      name,
      description: "A team's things",
      capabilities: [...capabilities, command],
    };
  }
  return files;
}

const createProse = (seed: number, wordCount: number): string =>
  Array.from({ length: wordCount }, (_, index) => `topic${((seed + 1) * 7919 * (index + 1)) % 2003}`).join(" ");

const createMarkdown = (name: string, seed: number): string =>
  `---\nname: ${name}\ndescription: Use for ${createProse(seed, 28)}.\n---\n${createProse(seed, 700)}\n`;

/**
 * A Claude Code marketplace in `market/`, with the proportions of public ones. Ten plugins have 17 skills, 17 agents, 10
 * commands, 2 hooks and 1 MCP server.
 */
export function generateMarketplace(count: number): Files {
  const names = Array.from({ length: count }, (_, index) => `vendor-plugin-${index}`);
  const plugins = names.map((name) => ({ name, source: `./plugins/${name}` }));
  const files: Files = { "market/.claude-plugin/marketplace.json": { name: "market", plugins } };
  for (const [index, name] of names.entries()) {
    const directory = `market/plugins/${name}`;
    files[`${directory}/.claude-plugin/plugin.json`] = { name, description: createProse(index, 12) };
    for (const member of index % 10 < 7 ? [0, 1] : [0]) {
      const [skill, agent] = [`guide-${index}-${member}`, `expert-${index}-${member}`];
      files[`${directory}/skills/${skill}/SKILL.md`] = createMarkdown(skill, index * 2 + member);
      files[`${directory}/skills/${skill}/references/details.md`] = createProse(index, 700);
      files[`${directory}/agents/${agent}.md`] = createMarkdown(agent, index * 2 + member);
    }
    files[`${directory}/commands/task-${index}.md`] = createMarkdown(`task-${index}`, index);
    const hook = { matcher: "Bash", hooks: [{ type: "command", command: "node --version" }] };
    if (index % 5 === 0) files[`${directory}/hooks/hooks.json`] = { hooks: { PostToolUse: [hook] } };
    if (index % 10 === 0) files[`${directory}/.mcp.json`] = { mcpServers: { [`server${index}`]: { command: "node" } } };
  }
  return files;
}
