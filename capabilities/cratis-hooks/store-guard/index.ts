import { createGuard } from "../guard.ts";

export default createGuard({
  name: "store-guard",
  disableVariable: "CRATIS_HOOKS_ALLOW_STORE_MUTATIONS",
  loadShellCheck: () => import("./shell.ts"),
});
