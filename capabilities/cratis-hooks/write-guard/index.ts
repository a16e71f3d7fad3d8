import { getToolChanges } from "../changes/change.ts";
import { createGuard } from "../guard.ts";
import { checkChanges } from "./rules.ts";

export default createGuard({
  name: "write-guard",
  disableVariable: "CRATIS_HOOKS_ALLOW_PROTECTED_WRITES",
  checkTool: (event, context) => checkChanges(getToolChanges(event, context.cwd), context),
  loadShellCheck: () => import("./shell.ts"),
});
