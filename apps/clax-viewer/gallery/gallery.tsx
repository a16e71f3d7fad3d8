import { LayoutGrid, Search, SearchX } from "lucide-preact";
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { formatCount } from "../../../capabilities/clax/protocol/text.ts";
import type { Artifact } from "../../../capabilities/clax/protocol/wire.ts";
import { useAppState } from "../state/app-state.ts";
import { useLiveQuery, useShortcut, useTitle } from "../state/hooks.ts";
import { EmptyState } from "../ui/controls.tsx";
import { ArtifactCard } from "./artifact-card.tsx";
import { TagToggles, useTags } from "./tags.tsx";
import { TagsDialog } from "./tags-dialog.tsx";

const pageSize = 60;

export function Gallery(): VNode {
  const { data, error } = useLiveQuery<{ artifacts: Artifact[] }>("/api/artifacts", {
    on: ["version", "artifact", "artifact_deleted", "thread", "working", "tags"],
  });
  const { tags } = useTags();
  const { url, replaceUrl } = useAppState();
  const { searchParams } = url.value;
  const search = searchParams.get("search") ?? "";
  const storedTagIds = searchParams.get("tags")?.split(",") ?? [];
  const visibleCount = Number(searchParams.get("count")) || pageSize;
  function setParameter(name: string, value: string): void {
    const nextUrl = new URL(url.value);
    if (value) nextUrl.searchParams.set(name, value);
    else nextUrl.searchParams.delete(name);
    replaceUrl(nextUrl.href);
  }
  const [isEditingTags, setEditingTags] = useState(false);
  useScrollRestoration(data !== undefined);
  const searchField = useRef<HTMLInputElement>(null);
  useShortcut("/", () => searchField.current?.focus());
  useTitle("Pages");

  if (!data) return <p class="danger">{error?.message}</p>;
  if (data.artifacts.length === 0) {
    return (
      <EmptyState icon={LayoutGrid} title="No pages yet">
        Ask Pi for one, such as “show me this project's architecture as a page”. It appears here at once.
      </EmptyState>
    );
  }

  const usedTags = tags.filter(({ count }) => count > 0);
  const selectedIds = usedTags.map(({ id }) => id).filter((id) => storedTagIds.includes(id));
  const words = normalizeForSearch(search).split(/\s+/);
  const matchingArtifacts = data.artifacts.filter((artifact) => matchesFilters(artifact, words, selectedIds));
  return (
    <>
      <div class="row wrap">
        <h1>Pages</h1>
        <span class="muted grow" role="status">
          {formatCount(matchingArtifacts.length, "page")}
        </span>
        {tags.length > 0 && (
          <button type="button" class="tertiary" onClick={() => setEditingTags(true)}>
            Edit tags
          </button>
        )}
        <label class="search">
          <Search />
          <input
            ref={searchField}
            type="search"
            aria-label="Search pages"
            placeholder="Search"
            value={search}
            onInput={(event) => setParameter("search", event.currentTarget.value)}
          />
        </label>
      </div>
      {isEditingTags && <TagsDialog tags={tags} close={() => setEditingTags(false)} />}
      <TagToggles
        tags={usedTags}
        selectedIds={selectedIds}
        toggle={(id, on) =>
          setParameter("tags", (on ? [...selectedIds, id] : selectedIds.filter((other) => other !== id)).join())
        }
      />
      {matchingArtifacts.length === 0 && <EmptyState icon={SearchX} title="No page matches" />}
      <ul class="gallery">
        {matchingArtifacts.slice(0, visibleCount).map((artifact) => (
          <ArtifactCard key={artifact.id} artifact={artifact} />
        ))}
      </ul>
      {matchingArtifacts.length > visibleCount && (
        <button type="button" onClick={() => setParameter("count", String(visibleCount + pageSize))}>
          Show more
        </button>
      )}
    </>
  );
}

/** The browser restores only the document's scroll position, and the gallery scrolls in `main`. */
function useScrollRestoration(isLoaded: boolean): void {
  useLayoutEffect(() => {
    const main = document.querySelector("main");
    if (!main || !isLoaded) return;
    main.scrollTop = history.state?.scrollTop ?? 0;
    const savePosition = (): void => history.replaceState({ scrollTop: main.scrollTop }, "");
    main.addEventListener("scrollend", savePosition);
    return () => main.removeEventListener("scrollend", savePosition);
  }, [isLoaded]);
}

/** Removes letter case and accents. */
function normalizeForSearch(text: string): string {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();
}

function matchesFilters({ title, description, tags }: Artifact, words: string[], tagIds: string[]): boolean {
  const text = normalizeForSearch([title, description, ...tags.map(({ name }) => name)].join(" "));
  return words.every((word) => text.includes(word)) && tagIds.every((id) => tags.some((tag) => tag.id === id));
}
