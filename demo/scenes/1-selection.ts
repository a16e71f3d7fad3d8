import { call } from "@cratis/pi/testing";
import { getListedSkills } from "../../test/support/status.ts";
import { printCalls, printHeading, printIndented, type Scene } from "../scene.ts";

const aiJson = { profiles: ["cratis/application/arc-only"], languages: ["csharp"] };

export default {
  title: "ai.json selects skills, rules and guidance",
  async run(createProject) {
    const shop = createProject({ ".cratis/ai.json": aiJson, "Source/Orders/PlaceOrder.cs": "namespace Orders;\n" });
    printHeading(`.cratis/ai.json is ${JSON.stringify(aiJson)}. \`cratis-pi status\` shows what is on:`);
    printIndented((await shop.cli("status")).stdout, 200);

    printHeading("`cratis-pi explain` gives the guards' decision on a command without running it:");
    printIndented((await shop.cli("explain", "--command", "echo x > yarn.lock")).stdout, 200);

    printHeading("A rule arrives with the first matching file, once, and a spec brings a skill hint:");
    const pi = await shop.run({
      script: [
        call("read", { path: "Source/Orders/PlaceOrder.cs" }),
        call("read", { path: "Source/Orders/PlaceOrder.cs" }),
        call("write", { path: "Source/Orders/for_PlaceOrder/when_placing.cs", content: "namespace Orders;\n" }),
      ],
    });
    printCalls(pi);
    printIndented(pi.results.at(-1)?.text.split("\n").at(-1) ?? "");
    const [first] = pi.requests;
    printHeading(
      `The model's first request listed ${first && getListedSkills(first).length} skills, in ${first?.chars} characters with Pi's own.`,
    );
  },
} satisfies Scene;
