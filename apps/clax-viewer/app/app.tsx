import { tryDecodeURIComponent } from "hono/utils/url";
import { X } from "lucide-preact";
import type { VNode } from "preact";
import type { Question } from "../../../capabilities/clax/protocol/wire.ts";
import { ArtifactScreen } from "../artifact/artifact-screen.tsx";
import { Gallery } from "../gallery/gallery.tsx";
import { Inbox } from "../questions/inbox.tsx";
import { Queues } from "../queues/queues.tsx";
import { useAppState } from "../state/app-state.ts";
import { useLiveQuery, useWindowEvent } from "../state/hooks.ts";
import { IconButton } from "../ui/controls.tsx";
import { Navigation } from "./navigation.tsx";

const artifactPathPattern = /^\/a\/(?<id>\w+)(?:\/v\/(?<version>[1-9]\d*))?(?:\/(?<file>.*))?$/;

export function App(): VNode {
  const { isOffline, errorMessage, navigate } = useAppState();
  const openQuestions = useLiveQuery<{ questions: Question[] }>("/api/questions?status=open&limit=200", {
    on: ["question"],
  });

  useWindowEvent("click", (event) => {
    const link = event.target instanceof Element ? event.target.closest("a") : null;
    const opensNewTab = event.ctrlKey || event.metaKey || event.shiftKey || link?.target;
    if (link?.origin !== location.origin || opensNewTab) return;
    event.preventDefault();
    navigate(link.href);
  });

  return (
    <>
      {isOffline.value && (
        <p class="banner warning" role="status">
          Clax is not running, so this view is not live. Run <code>/clax open</code> in Pi to start it.
        </p>
      )}
      <Screen questions={openQuestions.data?.questions ?? []} />
      {errorMessage.value && (
        <div class="toast" role="alert">
          {errorMessage.value}
          <IconButton icon={X} label="Dismiss" onClick={() => (errorMessage.value = null)} />
        </div>
      )}
    </>
  );
}

function Screen({ questions }: { questions: Question[] }): VNode {
  const { pathname } = useAppState().url.value;
  const { id, version, file } = artifactPathPattern.exec(pathname)?.groups ?? {};
  if (id) {
    const address = { id, version: version ? Number(version) : undefined, file: tryDecodeURIComponent(file ?? "") };
    return <ArtifactScreen key={id} address={address} questions={questions} />;
  }

  const [, section, queueId] = pathname.split("/");
  return (
    <>
      <Navigation section={section ?? ""} openQuestionCount={questions.length} />
      <main class="screen">
        {section === "" && <Gallery />}
        {section === "inbox" && <Inbox open={questions} />}
        {section === "queues" && <Queues queueId={queueId} />}
      </main>
    </>
  );
}
