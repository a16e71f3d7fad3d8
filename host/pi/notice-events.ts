// A child Pi has no UI, so another extension in it collects the host's notices for the parent.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { ignoreErrors } from "../base/problems.ts";

export interface Notice {
  message: string;
  level: "warning" | "error";
}

const channel = "cratis:notice";

/** Never throws, although Pi's API does once its session has been replaced. */
export const emitNotice = (pi: ExtensionAPI, notice: Notice): void =>
  void ignoreErrors(() => pi.events.emit(channel, notice));

/** Calls `listener` with each warning and error of the session, except the problems that its plan has. */
export const onNotice = (pi: ExtensionAPI, listener: (notice: Notice) => void): void =>
  void pi.events.on(channel, (notice) => listener(notice as Notice));
