import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Dialog } from "./dialog.tsx";

/** A thumbnail of a thread's or report's screenshot. A click opens it at full size. */
export function Clip({ url }: { url: string }): VNode {
  const [isLarge, setLarge] = useState(false);
  return (
    <>
      <button type="button" class="clip" title="Enlarge" onClick={() => setLarge(true)}>
        <img src={url} alt="Clip" loading="lazy" />
      </button>
      {isLarge && (
        <Dialog title="Clip" close={() => setLarge(false)}>
          <img src={url} alt="The clip, enlarged" />
        </Dialog>
      )}
    </>
  );
}
