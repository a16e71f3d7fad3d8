import { useRef } from "preact/hooks";
import type { Artifact } from "../../../capabilities/clax/protocol/wire.ts";
import type { ViewerMessage } from "../shared/viewer-messages.ts";
import { useServerEvents } from "../state/hooks.ts";
import { handlePageRequest } from "./page-requests.ts";
import { usePageMessages } from "./use-page-messages.ts";

/** Several frames can show one artifact, and each request must run once. */
const handledEvents = new WeakSet<Event>();

/** Serves the page API for every document on `origin`, including one that is still loading and a nested frame. */
export function usePageRequests(artifact: Artifact, origin: string): void {
  const clients = useRef(new Set<Window>()).current;
  usePageMessages(origin, async (message, event) => {
    if (message.type !== "request" || handledEvents.has(event)) return;
    handledEvents.add(event);
    if (event.source) clients.add(event.source as Window);
    event.ports[0]?.postMessage(await handlePageRequest(artifact, message.json));
  });
  useServerEvents({ on: ["doc"], artifactId: artifact.id }, () => {
    for (const client of clients) {
      if (client.closed) clients.delete(client);
      else client.postMessage({ type: "documents-changed" } satisfies ViewerMessage, origin);
    }
  });
}
