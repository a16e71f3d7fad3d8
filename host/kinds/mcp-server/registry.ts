import type { PlannedCapability } from "../../plan/plan.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import type { Activation } from "../kind.ts";
import { McpServer } from "./server.ts";

/** A Pi session's activation, or in a shell only the runtime. */
export type ServerHost = Pick<Activation, "runtime"> & Partial<Activation>;

const serversByRuntime = new WeakMap<Runtime, Map<string, McpServer>>();

/** Returns the one instance that the session's tools and the `mcp` command share. Does not start it. */
export const getServer = (planned: PlannedCapability<"mcp-server">, host: ServerHost): McpServer =>
  serversByRuntime
    .getOrInsert(host.runtime, new Map())
    .getOrInsertComputed(planned.capability.id, () => new McpServer(planned, host));
