import { render } from "preact";
import { App } from "./app/app.tsx";
import { ignoreRepeatedClicks, retainFocus } from "./app/input-guards.ts";
import { AppContext, createAppState } from "./state/app-state.ts";

ignoreRepeatedClicks();
retainFocus();
render(
  <AppContext value={createAppState()}>
    <App />
  </AppContext>,
  document.body,
);
