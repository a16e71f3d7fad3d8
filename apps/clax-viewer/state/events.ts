import type { Change } from "../../../capabilities/clax/protocol/wire.ts";
import { appendOwnerProof } from "./api.ts";

const serverEventTypes: Change["type"][] = [
  "ready",
  "version",
  "artifact",
  "artifact_deleted",
  "thread",
  "working",
  "drafts",
  "agents",
  "tags",
  "question",
  "doc",
  "queue",
];

export interface ServerEvent {
  type: Change["type"] | "offline";
  artifact_id?: string;
}

const reconnectDelayMs = 1000;

/** Browsers allow six connections per host, so one tab owns the stream and broadcasts its events to the others. */
export function subscribeToServerEvents(onEvent: (event: ServerEvent) => void): void {
  const channel = new BroadcastChannel("clax-events");
  channel.onmessage = ({ data }) => onEvent(data);
  const broadcastEvent = (event: ServerEvent): void => {
    channel.postMessage(event);
    onEvent(event);
  };

  function connectStream(): void {
    const stream = new EventSource(appendOwnerProof("/api/events"));
    for (const type of serverEventTypes) stream.addEventListener(type, ({ data }) => broadcastEvent(JSON.parse(data)));
    // Reconnect manually: EventSource does not retry after an HTTP error, and a sign-in in another tab can change the
    // proof.
    stream.onerror = () => {
      stream.close();
      broadcastEvent({ type: "offline" });
      setTimeout(connectStream, reconnectDelayMs);
    };
  }

  // The promise never settles, so another tab acquires the lock only when this one closes.
  void navigator.locks.request("clax-events", () => new Promise(connectStream));
}
