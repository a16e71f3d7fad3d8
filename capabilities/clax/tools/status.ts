import { pinnedVersion } from "../discovery/home.ts";
import { describeEmbeddedPages, getBinaryStatus, getHeldUpgrade, getServerVersion } from "../session/server-status.ts";
import type { ToolCall } from "../session/tool-call.ts";
import { sessionRoute } from "../transport/request.ts";
import { defineTool } from "./define-tool.ts";

async function describeServer(call: ToolCall, version: string | null): Promise<object> {
  const { client, context } = call;
  const { kind } = (await call.connect()).endpoint;
  const binary = await getBinaryStatus(client, context.signal);
  if (kind === "embedded") return { embedded: true, binary };
  return {
    remote: kind === "remote" || undefined,
    daemon_version: version && version !== pinnedVersion ? version : undefined,
    binary,
    upgrade_held:
      binary.path && kind === "daemon" ? await getHeldUpgrade(client, binary.path, context.signal) : undefined,
    embedded_pages: await describeEmbeddedPages(client),
  };
}

export default defineTool<"status">(async ({ name }, call) => {
  if (name !== undefined) await call.send("PATCH", sessionRoute, { body: { name }, skipsGitState: true });
  const version = await getServerVersion(call);
  const watchesResponse = await call.request("GET", `${sessionRoute}/watches`).catch(() => undefined);
  const sessionResponse = await call.request("GET", sessionRoute).catch(() => undefined);
  return {
    daemon_url: call.resolveUrl(),
    version,
    harness: "pi",
    name: sessionResponse?.session?.name ?? null,
    person: sessionResponse?.person ?? null,
    rights: sessionResponse?.rights ?? null,
    session: sessionResponse?.session ?? null,
    watches: watchesResponse?.watches ?? [],
    push: sessionResponse?.push ?? null,
    ...(await describeServer(call, version)),
  };
});
