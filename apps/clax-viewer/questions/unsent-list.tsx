import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { discardUnsentInput, listUnsentInput } from "../state/unsent-input.ts";
import { ActionButton } from "../ui/controls.tsx";

/** Text that was typed but not submitted. It remains available here if its thread, question or page is gone. */
export function UnsentList({ displayedKeys }: { displayedKeys: string[] }): VNode {
  const [, setDiscardedKey] = useState<string>();
  const inputs = listUnsentInput().filter(({ key }) => !displayedKeys.includes(key));
  async function discardInput(key: string): Promise<void> {
    discardUnsentInput(key);
    setDiscardedKey(key);
  }
  return (
    <>
      {inputs.length > 0 && <h2 class="muted">Unsent text</h2>}
      {inputs.map(({ key, subject, path, text }) => (
        <article key={key} class="card stack" aria-label="Unsent text">
          <p class="row">
            <a class="grow truncate" href={path}>
              {subject}
            </a>
            <ActionButton variant="tertiary" action={() => discardInput(key)}>
              Discard
            </ActionButton>
          </p>
          <blockquote class="preformatted">{text}</blockquote>
        </article>
      ))}
    </>
  );
}
