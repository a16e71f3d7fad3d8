import type { VNode } from "preact";
import type { Tag } from "../../../capabilities/clax/protocol/wire.ts";
import { useLiveQuery } from "../state/hooks.ts";

export interface TagList {
  tags: (Tag & { count: number })[];
  colours: string[];
}

export function useTags(): TagList {
  const { data } = useLiveQuery<TagList>("/api/tags", { on: ["tags", "artifact", "artifact_deleted"] });
  return data ?? { tags: [], colours: [] };
}

interface TagTogglesProps {
  tags: Tag[];
  selectedIds: string[];
  toggle: (id: string, on: boolean) => void;
}

export function TagToggles({ tags, selectedIds, toggle }: TagTogglesProps): VNode {
  return (
    <div class="row wrap">
      {tags.map(({ id, name, colour }) => {
        const isSelected = selectedIds.includes(id);
        return (
          <button
            key={id}
            type="button"
            class="chip"
            data-colour={colour}
            aria-pressed={isSelected}
            onClick={() => toggle(id, !isSelected)}
          >
            {name}
          </button>
        );
      })}
    </div>
  );
}
