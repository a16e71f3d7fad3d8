import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Agent, Artifact } from "../../../capabilities/clax/protocol/wire.ts";
import { useLiveQuery } from "../state/hooks.ts";

export interface Recipient {
  /** The selected agent's handle. If undefined, threads are sent to every agent on the page. */
  to: string | undefined;
  runningAgents: Agent[];
  pageAgents: Agent[];
  onSelect: (handle: string) => void;
}

export function useRecipient(artifact: Artifact): Recipient {
  const runningAgents = useLiveQuery<{ agents: Agent[] }>("/api/agents", { on: ["agents"] }).data?.agents ?? [];
  const [selectedHandle, onSelect] = useState("");
  const to = runningAgents.find(({ handle }) => handle === selectedHandle)?.handle;
  return { to, runningAgents, pageAgents: artifact.participants.agents.filter(({ live }) => live), onSelect };
}

export function RecipientSelect({ to, runningAgents, pageAgents, onSelect }: Recipient): VNode {
  if (runningAgents.length === 0) return <span>No agent is running. What you send will wait.</span>;
  if (runningAgents.length === 1 && pageAgents[0])
    return <span class="online truncate">{pageAgents[0].name} is here</span>;
  return (
    <label class="row">
      Send to
      <select value={to ?? ""} onChange={(event) => onSelect(event.currentTarget.value)}>
        <option value="">{pageAgents.length > 0 ? "agents on this page" : "the next agent here"}</option>
        {runningAgents.map(({ handle, name }) => (
          <option key={handle} value={handle}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}
