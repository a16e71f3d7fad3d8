import { Runtime } from "../../../host/runtime/runtime.ts";
import { createPluginFiles, createTestProject } from "../../support/project.ts";
import { loadTestWorkspace } from "../../support/workspace.ts";

/** Creates an in-process runtime for a project with the consented plugin `acme`. `messages` collects its notifications. */
export async function createTestRuntime(capabilities: object[], files = {}) {
  const project = createTestProject(createPluginFiles("acme", capabilities, files));
  await (await loadTestWorkspace(project)).runCommand("trust");
  const workspace = await loadTestWorkspace(project);
  const messages: string[] = [];
  return { workspace, messages, runtime: new Runtime(workspace, (message) => messages.push(message)) };
}
