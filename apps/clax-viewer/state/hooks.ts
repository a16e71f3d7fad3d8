import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { coalesceCalls } from "../shared/coalesce-calls.ts";
import { requestApi } from "./api.ts";
import { useAppState } from "./app-state.ts";
import type { ServerEvent } from "./events.ts";

export interface QueryResult<Data> {
  data?: Data;
  error?: Error;
}

export interface EventFilter {
  on: ServerEvent["type"][];
  artifactId?: string;
}

/** Returns a function with a stable identity that calls the latest `callback`, for listeners that outlive a render. */
function useStableCallback<Value>(callback: (value: Value) => void): (value: Value) => void {
  const callbackRef = useRef(callback);
  callbackRef.current = callback;
  return useMemo(() => (value) => callbackRef.current(value), []);
}

export function useWindowEvent<Type extends keyof WindowEventMap>(
  type: Type,
  onEvent: (event: WindowEventMap[Type]) => void,
): void {
  const listener = useStableCallback(onEvent);
  useLayoutEffect(() => {
    addEventListener(type, listener);
    return () => removeEventListener(type, listener);
  }, [type, listener]);
}

/** Calls `onEvent` for matching events, and on every connection, because the server does not replay missed events. */
export function useServerEvents({ on, artifactId }: EventFilter, onEvent: () => void): void {
  const { listeners } = useAppState();
  const listener = useStableCallback(({ type, artifact_id }: ServerEvent) => {
    const isOtherArtifact = artifactId && artifact_id && artifact_id !== artifactId;
    if (type === "ready" || (on.includes(type) && !isOtherArtifact)) onEvent();
  });
  useLayoutEffect(() => {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }, [listeners, listener]);
}

/** Fetches `url`, and refetches on events that match `eventFilter`. A failed refetch retains the previous `data`. */
export function useLiveQuery<Data>(
  url: string,
  eventFilter: EventFilter,
  fetchData: (url: string) => Promise<Data> = (requestUrl) => requestApi("GET", requestUrl),
): QueryResult<Data> & { refresh: () => Promise<void> } {
  const [queryResult, setQueryResult] = useState<QueryResult<Data>>({});
  const refresh = useMemo(
    () =>
      coalesceCalls(async () => {
        const result = await fetchData(url).then(
          (data) => ({ data }),
          (error: Error) => ({ error }),
        );
        setQueryResult(({ data }) => ({ data, ...result }));
      }),
    [url],
  );
  useLayoutEffect(() => void refresh(), [refresh]);
  useServerEvents(eventFilter, refresh);
  return { ...queryResult, refresh };
}

/** Calls `onPress` when `key` is pressed without Ctrl, Meta or Alt, outside any field or dialog. */
export function useShortcut(key: string, onPress: () => void): void {
  useWindowEvent("keydown", (event) => {
    const isTyping = event.target instanceof Element && event.target.closest("input, textarea, select, dialog");
    if (event.key !== key || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    onPress();
  });
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Clax`;
  }, [title]);
}
