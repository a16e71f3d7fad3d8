import type { Arguments } from "../manifest.types.ts";
import { type ArtifactTarget, getRemoteFields, resolveTarget } from "../session/targets.ts";
import type { ToolCall } from "../session/tool-call.ts";
import type { Watch, WatchTarget } from "../session/watch-history.ts";
import { createWatchRequest } from "../session/watch-requests.ts";
import type { HttpResponse } from "../transport/http.ts";
import { parseResponseBody, throwMissingField } from "../transport/responses.ts";

const stoppedWatchFields = { watching: false, replies_armed: false };

/** Returns the `wake` field, which tells the model whether a comment starts a turn. */
export const describeWake = (isArmed: boolean): object =>
  isArmed
    ? { when_idle: true, via: "inject", sure: true, do: "End your turn when you are done: a comment starts a new one." }
    : {
        when_idle: false,
        via: null,
        sure: true,
        reason: "Replies are off for this watch.",
        do: "Call clax_wait_for_feedback to get comments.",
      };

const describeStartedWatch = ({ replies_armed }: { replies_armed: boolean }): object => ({
  watching: true,
  replies_armed,
  wake: describeWake(replies_armed),
});

/** Starts or stops `watch` in Clax, and records the change in Pi's session. */
export async function setWatch(call: ToolCall, watch: Watch, isOn: boolean): Promise<HttpResponse> {
  const response = await call.send(...createWatchRequest(watch, isOn));
  call.client.watches.recordWatch(watch, isOn);
  return response;
}

async function watchArtifact(call: ToolCall, target: ArtifactTarget, on: boolean, isArmed: boolean): Promise<object> {
  const { id, remoteInstance } = target;
  const of: WatchTarget = remoteInstance
    ? { kind: "remote", id, remote: remoteInstance.remote, url: remoteInstance.url }
    : { kind: "artifact", id };
  const response = await setWatch(call, { of, isArmed }, on);
  return {
    ...call.describePage(id),
    ...(on ? describeStartedWatch(parseResponseBody(response, ["watch"]).watch) : stoppedWatchFields),
    ...getRemoteFields(target),
  };
}

async function watchPage(call: ToolCall, url: string, on: boolean, isArmed: boolean): Promise<object> {
  const response = await setWatch(call, { of: { kind: "live", url }, isArmed }, on);
  if (!on) return { page_url: parseResponseBody(response).page_url ?? url, ...stoppedWatchFields };
  const body = parseResponseBody(response, ["live_watch"]);
  const { live_watch, site } = body;
  const page = body.page ?? throwMissingField("page");
  return {
    artifact_id: page.artifact_id,
    url: page.url,
    page_url: page.page_url,
    scope: live_watch.scope,
    site: site ? { name: site.name, joined: site.joined, origins: site.origins.map(({ origin }) => origin) } : null,
    ...describeStartedWatch(live_watch),
  };
}

export async function updateWatch(
  { url_or_id, on = true, replies = true }: Arguments["watch"],
  call: ToolCall,
): Promise<object> {
  const target = await resolveTarget(call, url_or_id);
  return "pageUrl" in target ? watchPage(call, target.pageUrl, on, replies) : watchArtifact(call, target, on, replies);
}
