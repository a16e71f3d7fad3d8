import type { ToolModule } from "../api/modules.ts";
import { nameMatcher } from "../base/globs.ts";
import {
  countDeclarationChars,
  type HostedTool,
  type ToolGroup,
  type ToolGroupSummary,
  toToolResult,
} from "../pi/tool.ts";
import type { PlannedCapability } from "../plan/plan.ts";
import { toolboxName } from "../plan/toolbox-declaration.ts";
import type { Capability } from "../plugins/capability.ts";
import { redactResult } from "../runtime/redact-errors.ts";
import type { Activation, Kind } from "./kind.ts";
import { describeModuleExecution } from "./shared/module-execution.ts";

const createDeclaration = ({
  name,
  description,
  parameters = { type: "object", properties: {} },
}: Capability<"tool">) => ({
  name,
  description,
  parameters,
});

const summarizeGroup = ({ plugin }: Pick<PlannedCapability, "plugin">): ToolGroupSummary => ({
  name: plugin.name,
  summary: plugin.description,
});

const createHostedTool = (planned: PlannedCapability<"tool">, { pi, runtime }: Activation): HostedTool => ({
  ...createDeclaration(planned.capability),
  sequential: planned.capability.sequential,
  async run(args, { id, signal, progress, ctx }) {
    const run = await runtime.loadFunction<ToolModule>(planned);
    const call = { id, name: planned.capability.name };
    const context = runtime.contexts.create(planned, { progress, pi: ctx, piApi: pi, call }, signal);
    return redactResult(planned, toToolResult(await run(args, context)), args);
  },
});

export const tool: Kind<"tool"> = {
  validateEntry: ({ name }) =>
    name === toolboxName
      ? [
          {
            path: ["name"],
            code: "duplicate-name",
            cause: `The tool name "${name}" is reserved by the host.`,
            fix: "Rename the tool.",
          },
        ]
      : [],

  describeExecution: describeModuleExecution,

  resolveExposure({ name, exposure = "direct", destructive }, requested, { facts: { pi } }) {
    if (pi && (nameMatcher(pi.allowlist)(name) || (destructive && !pi.supportsNestedCalls))) return "direct";
    return requested ?? exposure;
  },

  claimName: ({ name }) => ({ namespace: "tool", name }),

  countContextChars: ({ capability, exposure }) =>
    exposure === "direct" ? countDeclarationChars(createDeclaration(capability)) : 0,

  summarizeGroup,

  activate(active, activation) {
    const { pi, runtime, toolbox } = activation;
    const byExposure = Map.groupBy(active, ({ exposure }) => exposure);
    runtime.reporter.tryEach(byExposure.get("direct") ?? [], (planned) =>
      toolbox.declareTool(pi, createHostedTool(planned, activation)),
    );
    const groups = [...Map.groupBy(byExposure.get("on-demand") ?? [], ({ plugin }) => plugin)].map(
      ([plugin, members]): ToolGroup => {
        const tools = members.map((planned) => createHostedTool(planned, activation));
        return {
          ...summarizeGroup({ plugin }),
          ownsTool: (name) => tools.some((member) => member.name === name),
          listTools: async () => tools,
        };
      },
    );
    toolbox.addGroups(pi, groups);
  },

  findExternalOwner: ({ name }, { facts }) => facts.pi?.toolOwners.get(name),

  ownsTool: ({ name }, toolName) => name === toolName,

  getArgumentsSchema: ({ parameters = { type: "object" } }) => parameters,
};
