import { GitFork, Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import type { Artifact, Tag } from "../../../capabilities/clax/protocol/wire.ts";
import { TagToggles, useTags } from "../gallery/tags.tsx";
import { requestApi } from "../state/api.ts";
import { useAppState } from "../state/app-state.ts";
import { ActionButton } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Field, Form } from "../ui/form.tsx";

interface DetailsDialogProps {
  artifact: Artifact;
  version: number;
  close: () => void;
}

export function DetailsDialog({ artifact, version, close }: DetailsDialogProps): VNode {
  const { navigate, runUserAction } = useAppState();
  const { tags, colours } = useTags();
  const url = `/api/artifacts/${artifact.id}`;
  const setTag = (id: string, on: boolean): Promise<unknown> =>
    requestApi("PATCH", `${url}/tags`, { [on ? "add" : "remove"]: [id] });

  async function addTag(fields: FormData): Promise<void> {
    const name = String(fields.get("name")).trim();
    const colour = colours[(tags.length + 1) % colours.length];
    const existingTag = tags.find((tag) => tag.name.toLowerCase() === name.toLowerCase());
    const tag = existingTag ?? (await requestApi<{ tag: Tag }>("POST", "/api/tags", { name, colour })).tag;
    await setTag(tag.id, true);
  }

  async function forkArtifact(): Promise<void> {
    navigate((await requestApi<{ url: string }>("POST", `${url}/fork`, { version })).url);
  }

  return (
    <Dialog title="Page details" close={close}>
      <Form
        action="Save"
        unsent={{ key: `details:${artifact.id}`, subject: `Details of “${artifact.title}”` }}
        submit={(fields) => requestApi("PATCH", url, Object.fromEntries(fields)).then(close)}
      >
        <Field label="Title" name="title" defaultValue={artifact.title} required />
        <Field label="Description" name="description" defaultValue={artifact.description} />
      </Form>
      <hr />
      <TagToggles
        tags={tags}
        selectedIds={artifact.tags.map(({ id }) => id)}
        toggle={(id, on) => runUserAction(() => setTag(id, on))}
      />
      <Form
        action="Add tag"
        unsent={{ key: `new-tag:${artifact.id}`, subject: `New tag of “${artifact.title}”` }}
        class="inline"
        submit={addTag}
      >
        <Field label="New tag" name="name" required />
      </Form>
      <hr />
      <div class="row">
        <ActionButton action={forkArtifact}>
          <GitFork /> Fork v{version}
        </ActionButton>
        <span class="grow" />
        <ActionButton
          variant="tertiary danger"
          confirmation={`Delete “${artifact.title}” with all its versions, threads and documents?`}
          action={() => requestApi("DELETE", url).then(() => navigate("/"))}
        >
          <Trash2 /> Delete page
        </ActionButton>
      </div>
    </Dialog>
  );
}
