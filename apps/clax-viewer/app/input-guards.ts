const doubleClickMs = 500;
const doubleClickPixels = 5;

/**
 * An action may move the next card's button under the pointer before the second click of a double click. The time and
 * distance are compared too, because `detail` does not count every device's clicks.
 */
export function ignoreRepeatedClicks(): void {
  let actionClick: MouseEvent | undefined;
  const onClick = (event: MouseEvent): void => {
    if (event.detail === 0) return;
    const isRepeat =
      actionClick &&
      (event.detail > 1 || event.timeStamp - actionClick.timeStamp < doubleClickMs) &&
      Math.hypot(event.x - actionClick.x, event.y - actionClick.y) <= doubleClickPixels;
    if (isRepeat) {
      event.preventDefault();
      event.stopPropagation();
    } else {
      const isAction = event.target instanceof Element && event.target.closest("[aria-busy], [type=submit]");
      actionClick = isAction ? event : undefined;
    }
  };
  addEventListener("click", onClick, { capture: true });
}

/** When the focused element is removed, focuses its closest remaining container, so that Tab continues from there. */
export function retainFocus(): void {
  let focusPath: HTMLElement[] = [];
  addEventListener("focusin", (event) => {
    focusPath = event.composedPath().filter((target) => target instanceof HTMLElement);
  });
  new MutationObserver(() => {
    if (document.activeElement !== document.body || focusPath[0]?.isConnected !== false) return;
    const container = focusPath.find(
      (element) => element.isConnected && element.matches("article, aside, dialog, main"),
    );
    if (!container) return;
    container.tabIndex = -1;
    container.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}
