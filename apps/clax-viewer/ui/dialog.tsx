import { X } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useAppState } from "../state/app-state.ts";
import { IconButton } from "./controls.tsx";

interface DialogProps {
  title: string;
  close: () => void;
  children: ComponentChildren;
}

export function Dialog({ title, close, children }: DialogProps): VNode {
  const { errorMessage } = useAppState();
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    element?.querySelector("input")?.focus();
    // `close()` restores focus to the button that opened the dialog; removing the element does not.
    return () => element?.close();
  }, []);

  return (
    <dialog ref={dialog} aria-label={title} onClose={close}>
      <header class="row">
        <h2 class="grow">{title}</h2>
        <IconButton icon={X} label="Close" onClick={close} />
      </header>
      {children}
      {errorMessage.value && <p class="danger">{errorMessage.value}</p>}
    </dialog>
  );
}
