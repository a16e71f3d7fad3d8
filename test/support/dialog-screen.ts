import { onTestFinished, vi } from "vitest";

const theme = { fg: (_color, text) => text };
/** A key is the name of its `tui.select` action, such as "confirm". */
const keybindings = { matches: (data, name) => name === `tui.select.${data}` };

/** Returns the context of an 80x24 terminal that shows one overlay at a time, and functions to operate it. */
export function createDialogScreen() {
  const { rows, columns } = process.stdout;
  onTestFinished(() => void Object.assign(process.stdout, { rows, columns }));
  const terminal = Object.assign(process.stdout, { rows: 24, columns: 80 });
  const tui = {
    terminal,
    focusedComponent: undefined,
    requestRender() {},
    setFocus: (component) => Object.assign(tui, { focusedComponent: component }),
  };
  const screen = {
    component: undefined,
    ctx: { mode: "tui", hasUI: true, ui: { custom: vi.fn(showComponent), input: vi.fn(), getEditorText: vi.fn() } },
    /** Pi's own dialogs change `focusedComponent` when they open or close. */
    tui,
    resize: (columns, rows) => Object.assign(terminal, { columns, rows }),
    /** Waits for a dialog, and returns its rows. */
    async render() {
      await vi.waitUntil(() => screen.component, { interval: 1, timeout: 30_000 });
      return screen.component.render(terminal.columns).map((row) => row.trim());
    },
    /** Renders a frame before each key. */
    async press(...keys) {
      for (const key of keys) {
        await screen.render();
        screen.component.handleInput(key);
      }
    },
  };
  function showComponent(createComponent, { onHandle }) {
    const { promise, resolve } = Promise.withResolvers();
    const previousFocus = tui.focusedComponent;
    function hide() {
      screen.component = undefined;
      tui.setFocus(previousFocus);
      resolve();
    }
    const component = createComponent(tui, theme, keybindings, hide);
    screen.component = component;
    tui.setFocus(component);
    onHandle({ hide, isFocused: () => tui.focusedComponent === component, focus: () => tui.setFocus(component) });
    return promise;
  }
  return screen;
}
