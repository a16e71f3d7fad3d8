import { targetPaths } from "@cratis/pi";
import { createGuard, findViolation } from "../guard.ts";
import { checkMarkers } from "../redaction/marker.ts";
import { checkRead } from "./secret-files.ts";

export default createGuard({
  name: "secrets-guard",
  disableVariable: "CRATIS_HOOKS_ALLOW_SECRET_READS",
  checkTool: (event, context) =>
    ["write", "edit"].includes(event.toolName)
      ? checkMarkers(event, context)
      : findViolation(targetPaths(event, context.cwd), (path) => checkRead(path, context)),
  loadShellCheck: () => import("./shell.ts"),
});
