import type { PageMessage, PageRequest } from "../shared/page-messages.ts";
import type { PageError, Reply, ViewerMessage } from "../shared/viewer-messages.ts";

type MessageOfType<Type> = Extract<ViewerMessage, { type: Type }>;

const viewerOrigin = `http://localhost:${location.port}`;

export function postToViewer(message: PageMessage, ports: MessagePort[] = []): void {
  top?.postMessage(message, viewerOrigin, ports);
}

/** The error with which the page API rejects. */
export class HostError extends Error {
  override readonly name = "HostError";
  readonly code: string;
  readonly retryable: boolean;

  constructor({ code, message }: PageError) {
    super(message);
    this.code = code;
    this.retryable = code === "unavailable";
  }
}

export function requestFromViewer<Value>(request: PageRequest): Promise<Value> {
  return new Promise((resolve, reject) => {
    if (window === top) throw new HostError({ code: "not_granted", message: "The page API requires the viewer." });
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data }: MessageEvent<Reply>) => {
      port1.close();
      if ("failure" in data) reject(new HostError(data.failure));
      else resolve(data.value as Value);
    };
    try {
      postToViewer({ type: "request", json: JSON.stringify(request) }, [port2]);
    } catch (error) {
      reject(new HostError({ code: "invalid_argument", message: String(error) }));
    }
  });
}

export function addViewerListener<Type extends ViewerMessage["type"]>(
  type: Type,
  onMessage: (message: MessageOfType<Type>) => void,
): void {
  addEventListener("message", (event: MessageEvent<MessageOfType<Type>>) => {
    if (event.origin === viewerOrigin && event.data.type === type) onMessage(event.data);
  });
}
