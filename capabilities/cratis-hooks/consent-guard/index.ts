import { getToolChanges } from "../changes/change.ts";
import { createGuard } from "../guard.ts";
import { consentCommandViolation, isConsentPrompt } from "./slash-command.ts";
import { checkChanges } from "./user-directory.ts";

export default createGuard({
  name: "consent-guard",
  // The prompt of an `Agent` call starts another Pi session, which would run a slash command in it.
  checkTool: (event, context) =>
    "prompt" in event.input && isConsentPrompt(String(event.input.prompt))
      ? consentCommandViolation
      : checkChanges(getToolChanges(event, context.cwd), context),
  loadShellCheck: () => import("./shell.ts"),
});
