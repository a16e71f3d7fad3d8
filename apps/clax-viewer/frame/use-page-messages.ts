import { safeParse } from "valibot";
import { PageMessage } from "../shared/page-messages.ts";
import { useWindowEvent } from "../state/hooks.ts";

/** Calls `onMessage` for each valid message from a document on `origin`. */
export function usePageMessages(origin: string, onMessage: (message: PageMessage, event: MessageEvent) => void): void {
  useWindowEvent("message", (event) => {
    const { success, output } = safeParse(PageMessage, event.data);
    if (event.origin === origin && success) onMessage(output, event);
  });
}
