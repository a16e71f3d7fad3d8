import { Pencil } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Comment } from "../../../capabilities/clax/protocol/wire.ts";
import { requestApi } from "../state/api.ts";
import { discardUnsentInput, getUnsentText } from "../state/unsent-input.ts";
import { IconButton } from "../ui/controls.tsx";
import { BodyField, Form } from "../ui/form.tsx";
import { CommentItem } from "../ui/text.tsx";

export function EditableComment({ comment, threadUrl }: { comment: Comment; threadUrl: string }): VNode {
  const unsent = { key: `edit:${comment.id}`, subject: "Edited comment" };
  const [isEditing, setEditing] = useState(() => getUnsentText(unsent.key) !== "");
  if (comment.author_kind !== "viewer") return <CommentItem comment={comment} />;
  if (!isEditing) {
    const editButton = <IconButton icon={Pencil} label="Edit comment" onClick={() => setEditing(true)} />;
    return <CommentItem comment={comment} controls={editButton} />;
  }

  async function saveEdit(fields: FormData): Promise<void> {
    await requestApi("PATCH", `${threadUrl}/comments/${comment.id}`, Object.fromEntries(fields));
    setEditing(false);
  }
  function discardEdit(): void {
    discardUnsentInput(unsent.key);
    setEditing(false);
  }
  const discardButton = (
    <button type="button" class="tertiary" onClick={discardEdit}>
      Discard edit
    </button>
  );
  return (
    <CommentItem comment={comment}>
      <Form
        action="Save edit"
        unsent={unsent}
        extraButtons={discardButton}
        submit={saveEdit}
        onEscape={() => setEditing(false)}
        hasInitialFocus
      >
        <BodyField label="Edited comment" defaultValue={comment.body} />
      </Form>
    </CommentItem>
  );
}
