import type { ExtensionContext, ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { formatStateMarker, toPrintable } from "../base/format.ts";
import { describeCapability } from "../commands/explain.ts";
import { createDialogState, selectInPages } from "../pi/paged-dialogs.ts";
import { isTerminal } from "../pi/terminal.ts";
import type { PlannedCapability } from "../plan/plan.ts";
import type { Workspace } from "../plan/workspace.ts";

/** An RPC client's selector may not scroll, so long lists are paginated. */
const pageSize = 14;
const nextPageLabel = "More…";

async function selectItem<Item>(
  ui: ExtensionUIContext,
  title: string,
  items: Map<string, Item>,
): Promise<Item | undefined> {
  const labels = [...items.keys()];
  for (let start = 0; ; start = start + pageSize < labels.length ? start + pageSize : 0) {
    const page = [...labels.slice(start, start + pageSize), ...(labels.length > pageSize ? [nextPageLabel] : [])];
    const label = await ui.select(title, page);
    if (label !== nextPageLabel) return label === undefined ? undefined : items.get(label);
  }
}

function groupCapabilities({ plan }: Workspace): Map<string, PlannedCapability[]> {
  const groups = Map.groupBy(plan.capabilities, ({ plugin, capability }) => `${plugin.name}: ${capability.kind}`);
  return new Map(
    [...groups].map(([key, members]) => {
      const activeCount = members.filter(({ active }) => active).length;
      return [`${formatStateMarker(activeCount > 0)} ${key} (${activeCount} of ${members.length} on)`, members];
    }),
  );
}

/** Shows the capability's details. Returns the `/cratis` arguments if the user toggles it. */
async function inspectCapability(ctx: ExtensionContext, planned: PlannedCapability): Promise<string[] | undefined> {
  const [verb, label] = planned.active ? ["disable", "Disable"] : ["enable", "Enable"];
  const choice = await selectInPages(ctx, toPrintable(describeCapability(planned)), ["Back", label]);
  return choice === label ? [verb, planned.capability.id] : undefined;
}

const formatLabel = ({ active, capability }: PlannedCapability): string =>
  `${formatStateMarker(active)} ${toPrintable(capability.id)}`;

type Selector = () => Promise<PlannedCapability | undefined>;

function createFilterSelector({ plan }: Workspace, ctx: ExtensionContext, title: string): Selector {
  const state = createDialogState();
  const items = new Map(
    plan.capabilities.map((planned) => [`${formatLabel(planned)} (${planned.capability.kind})`, planned]),
  );
  return async () => items.get((await selectInPages(ctx, title, [...items.keys()], { state })) ?? "");
}

/** An RPC client has only dialogs: one for the group and one for its members, where Escape goes up one level. */
function createDialogSelector(workspace: Workspace, { ui }: ExtensionContext, title: string): Selector {
  const groups = groupCapabilities(workspace);
  let group: PlannedCapability[] | undefined;
  return async () => {
    for (;;) {
      group ??= await selectItem(ui, title, groups);
      if (!group) return undefined;
      const planned = await selectItem(ui, "Inspect", new Map(group.map((member) => [formatLabel(member), member])));
      if (planned) return planned;
      group = undefined;
    }
  };
}

/** Shows the capability browser. Returns the `/cratis` arguments for the selected action. */
export async function selectToggleCommand(workspace: Workspace, ctx: ExtensionContext): Promise<string[] | undefined> {
  const title = `Capabilities: ${workspace.plan.contextChars} characters per request`;
  const selectCapability = (isTerminal(ctx) ? createFilterSelector : createDialogSelector)(workspace, ctx, title);
  for (let planned = await selectCapability(); planned; planned = await selectCapability()) {
    const args = await inspectCapability(ctx, planned);
    if (args) return args;
  }
  return undefined;
}
