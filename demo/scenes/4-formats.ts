import { printHeading, printIndented, type Scene } from "../scene.ts";

export default {
  title: "A Claude Code plugin runs unchanged",
  async run(createProject) {
    const team = createProject({
      ".cratis/ai.json": { profiles: ["cratis/review"], plugins: ["./release"] },
      "release/.claude-plugin/plugin.json": { name: "release", lspServers: { go: { command: "gopls" } } },
      "release/commands/announce.md": "Announce version !`cat VERSION` to $ARGUMENTS, from @NOTES.md.",
      VERSION: "2.4.0",
      "NOTES.md": "Exports are faster.",
    });
    printHeading("Its command runs a shell command, so it needs consent. What Pi cannot offer is a warning:");
    printIndented((await team.cli("trust")).stdout);
    printIndented((await team.cli("validate")).stdout.replaceAll(team.root, "."));

    printHeading("`/announce the support team` sends the model:");
    const { requests } = await team.run({ prompt: "/announce the support team" });
    printIndented(requests[0]?.messages[0]?.text ?? "");
  },
} satisfies Scene;
