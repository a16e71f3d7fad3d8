import type { ClaxHome } from "./home.ts";

export type ServerOption = "auto" | "clax" | "embedded";

/** Which server may be started if none is running: none, only the daemon ("real"), or also the embedded one. */
export type StartMode = "none" | "real" | "any";

export interface DiscoveryOptions {
  home: ClaxHome;
  server: ServerOption;
  start: StartMode;
  signal?: AbortSignal;
  progress?(message: string): void;
}
