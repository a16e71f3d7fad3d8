import { type RequestOptions, type ServerBinding, sendRequest, sessionRoute } from "../transport/request.ts";
import type { Watch } from "./watch-history.ts";

type RequestArguments = [method: string, route: string, options: RequestOptions];

/** The request that starts or stops a watch. */
export function createWatchRequest({ of, isArmed }: Watch, isOn: boolean): RequestArguments {
  const createRequest = (
    route: string,
    targetFields?: object,
    deleteOptions: RequestOptions = { body: targetFields },
  ): RequestArguments =>
    isOn ? ["PUT", route, { body: { ...targetFields, replies_armed: isArmed } }] : ["DELETE", route, deleteOptions];
  switch (of.kind) {
    case "artifact":
      return createRequest(`${sessionRoute}/watches/${encodeURIComponent(of.id)}`);
    case "remote":
      return createRequest(`${sessionRoute}/remote-watches`, { remote: of.remote, artifact_id: of.id, url: of.url });
    case "live":
      return createRequest(`${sessionRoute}/live-watches`, { url: of.url }, { query: { url: of.url } });
    case "queue":
      return [isOn ? "POST" : "DELETE", `/api/queues/${encodeURIComponent(of.id)}/watch`, {}];
  }
}

/** Registers `watches` with a new Clax session. A watch that fails, such as one on a deleted page, is skipped. */
export async function restoreWatches(binding: ServerBinding, watches: Watch[], signal: AbortSignal): Promise<void> {
  await Promise.allSettled(
    watches.map(async (watch) => {
      const [method, route, options] = createWatchRequest(watch, true);
      await sendRequest(binding, method, route, { ...options, signal });
    }),
  );
}
