import type { Doc } from "../../../capabilities/clax/protocol/wire.ts";
import { coalesceCalls } from "../shared/coalesce-calls.ts";
import type { PageError } from "../shared/viewer-messages.ts";
import { addViewerListener } from "./messaging.ts";

export type Subscribe = (
  readDocuments: () => Promise<Doc[]>,
  onChange: (docs: Doc[], before?: Doc[]) => void,
  onError?: (error: PageError) => void,
) => () => void;

const maxSubscriptionCount = 64;

/** Each subscription rereads on any change to the page's documents, and calls `onChange` if its result differs. */
export function createSubscriptions(): Subscribe {
  const activeSubscriptions = new Set<() => Promise<void>>();
  addViewerListener("documents-changed", () => {
    for (const refresh of activeSubscriptions) void refresh();
  });

  return (readDocuments, onChange, onError = console.error) => {
    let deliveredDocs: Doc[] | undefined;
    // An `unavailable` error does not end the subscription: the viewer posts "documents-changed" on reconnection.
    const endWithError = (error: PageError): undefined => {
      if (error.code !== "unavailable" && activeSubscriptions.delete(refresh)) onError(error);
    };
    const refresh = coalesceCalls(async () => {
      const docs = await readDocuments().catch(endWithError);
      const before = deliveredDocs;
      if (!docs || !activeSubscriptions.has(refresh) || (before && haveSameVersions(before, docs))) return;
      deliveredDocs = docs;
      onChange(docs, before);
    });

    activeSubscriptions.add(refresh);
    if (activeSubscriptions.size <= maxSubscriptionCount) void refresh();
    else
      queueMicrotask(() =>
        endWithError({
          code: "resource_exhausted",
          message: `onSnapshot exceeded the limit of ${maxSubscriptionCount} active subscriptions.`,
        }),
      );
    return () => void activeSubscriptions.delete(refresh);
  };
}

/** Every write has a unique version, so comparing versions is sufficient. */
function haveSameVersions(before: Doc[], after: Doc[]): boolean {
  return before.length === after.length && before.every(({ version }, index) => version === after[index]?.version);
}
