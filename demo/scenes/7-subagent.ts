import { call } from "@cratis/pi/testing";
import { createDelegationScript, getToolResults } from "../../test/capabilities/subagent/support.ts";
import { printCalls, printHeading, printIndented, type Scene } from "../scene.ts";

const chain = [
  { agent: "repository-investigator", task: "Find the port." },
  { agent: "slice-implementer", task: "Put this in .env: {previous}" },
];

export default {
  title: "Agents work in child processes, under the same guards",
  async run(createProject) {
    const shop = createProject({ "appsettings.json": '{ "Port": 5001 }' });
    printHeading(
      "The model lists the agents, then chains two. Each scripted child repeats what its one tool call returned:",
    );
    const script = createDelegationScript([call("subagent"), call("subagent", { chain })], (task, request) => {
      const action = task.startsWith("Find")
        ? call("read", { path: "appsettings.json" })
        : call("write", { path: ".env", content: task });
      return getToolResults(request)[0] ?? action;
    });
    const pi = await shop.run({ script });
    printCalls(pi, 5);

    printHeading("Meanwhile the user saw rows like these:");
    const updates = pi.events.flatMap(({ partialResult }) => partialResult?.content[0].text ?? []);
    printIndented(updates.find((rows) => rows.includes("write")) ?? "");
  },
} satisfies Scene;
