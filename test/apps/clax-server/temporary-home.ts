import { onTestFinished } from "vitest";
import { createHome, removeHome } from "./support.ts";

/**
 * Creates a Clax home that is removed, and its server stopped, when the test ends. support.ts must not import Vitest.
 */
export async function createTemporaryHome() {
  const home = await createHome();
  onTestFinished(() => removeHome(home));
  return home;
}
