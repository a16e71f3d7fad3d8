import { call } from "@cratis/pi/testing";
import { printCalls, printHeading, printIndented, type Scene } from "../scene.ts";

const script = [call("acme_greet", { who: "world" }), call("write", { path: "vendor/lib.js", content: "" })];

export default {
  title: "A team's own plugin runs only with consent",
  async run(createProject) {
    const team = createProject({ ".cratis/ai.json": { profiles: ["cratis/review"] } });
    printHeading(
      "`cratis-pi new acme` scaffolds a tool, a hook and a rule. Without consent, Pi skips the code and says why:",
    );
    await team.cli("new", "acme");
    printIndented((await team.run()).stderr.replace(team.root, "."));

    printHeading("After `cratis-pi trust`:");
    printIndented((await team.cli("trust")).stdout);
    printCalls(await team.run({ script }));
  },
} satisfies Scene;
