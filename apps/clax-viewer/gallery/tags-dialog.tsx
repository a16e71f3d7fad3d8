import { Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import { formatCount } from "../../../capabilities/clax/protocol/text.ts";
import { requestApi } from "../state/api.ts";
import { ActionButton } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Field, Form } from "../ui/form.tsx";
import type { TagList } from "./tags.tsx";

export function TagsDialog({ tags, close }: { tags: TagList["tags"]; close: () => void }): VNode {
  return (
    <Dialog title="Tags" close={close}>
      {tags.length === 0 && <p class="muted">There are no tags. Add one in a page's details.</p>}
      {tags.map(({ id, name, count }) => (
        <Form
          key={`${id} ${name}`}
          action="Rename"
          class="inline"
          unsent={{ key: `tag:${id}`, subject: `New name of the tag “${name}”` }}
          submit={(fields) => requestApi("PATCH", `/api/tags/${id}`, Object.fromEntries(fields))}
          extraButtons={
            <ActionButton
              variant="tertiary danger"
              confirmation={`Delete the tag “${name}”, and remove it from ${formatCount(count, "page")}?`}
              action={() => requestApi("DELETE", `/api/tags/${id}`)}
            >
              <Trash2 aria-label={`Delete ${name}`} />
            </ActionButton>
          }
        >
          <Field label={`${name} (${formatCount(count, "page")})`} name="name" defaultValue={name} required />
        </Form>
      ))}
    </Dialog>
  );
}
