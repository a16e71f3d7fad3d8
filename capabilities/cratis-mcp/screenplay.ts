import {
  type Context,
  confirmInPages,
  type McpCall,
  type McpCallError,
  type McpServerModule,
  messageOf,
  type ToolContext,
  type ToolResult,
} from "@cratis/pi";
import { checkCliVersion } from "./cli-version.ts";
import type { Options } from "./manifest.types.ts";
import { isOutsideProject, readSelection, validateModelRoot } from "./model-root.ts";
import { getResultMember, isUnknownOutcomeError, isUnknownOutcomeResult } from "./mutation-outcome.ts";

type ScreenplayOptions = Options["screenplay"];

const serverName = "cratis.screenplay";
const mutatingTools = ["apply", "recover-workspace"];
const maxArgumentsLength = 8192;
const confirmTimeoutMs = 60_000;

interface ScreenplayState {
  /** The fingerprint of the `ai.json` selection at Screenplay's first use. */
  fingerprint: string;
  versionError?: Promise<string | undefined>;
  /** The name of the mutating tool whose outcome is unknown. */
  indeterminateTool?: string;
  /** Whether the running server has opened a workspace. */
  hasWorkspace?: boolean;
  /** The `path` of `open-workspace`, with which the running server can switch to another Git worktree. */
  openedRoot?: { path: string; isExternal: boolean };
  lastCall: Promise<unknown>;
}

const createState = ({ projectRoot }: Context<ScreenplayOptions>): ScreenplayState => ({
  fingerprint: readSelection(projectRoot).fingerprint,
  lastCall: Promise.resolve(),
});

const isScreenplayProfile = (id: string): boolean =>
  id === "cratis/screenplay" || id === "cratis/modeling/screenplay-stage";

/** Screenplay is optional if only an application profile selects it. Any other selection is an explicit request. */
const isOptional = ({ options, profiles }: Context<ScreenplayOptions>): boolean =>
  options.root === undefined &&
  profiles.resolved.some(isScreenplayProfile) &&
  !profiles.resolvedWithout(["cratis/application", "cratis/application/*"]).some(isScreenplayProfile);

const describeUnknownOutcome = (tool: string): string =>
  `The outcome of "${tool}" is unknown. Do not repeat it. Screenplay is disabled until the user has checked the model's files and run /reload.`;

function assertUsable(context: Context<ScreenplayOptions>): void {
  const { options, projectRoot } = context;
  const { fingerprint, indeterminateTool } = context.state(createState);
  if (indeterminateTool) throw new Error(describeUnknownOutcome(indeterminateTool));
  const selection = readSelection(projectRoot);
  if (selection.fingerprint !== fingerprint)
    throw new Error("Screenplay's selection in .cratis/ai.json has changed. Run /reload.");
  const setting = '"mcpServers.screenplay.root" in .cratis/ai.json';
  if (selection.root !== options.root)
    throw new Error(
      `${setting} is ${JSON.stringify(selection.root) ?? "unset"}, but this session uses ${JSON.stringify(options.root) ?? "the default"}. Set the root there and run /reload.`,
    );
  const errorMessage = options.root !== undefined && validateModelRoot(projectRoot, options.root);
  if (errorMessage)
    throw new Error(
      `${setting}, ${JSON.stringify(options.root)}, ${errorMessage}. Set it to a directory inside the project.`,
    );
}

async function confirmMutation(
  { tool, args }: McpCall,
  { pi, signal, options, projectRoot }: ToolContext<ScreenplayOptions>,
  { openedRoot }: ScreenplayState,
): Promise<void> {
  const createNotRunError = (reason: string): Error => new Error(`"${tool.name}" was not run: ${reason}.`);
  const target = openedRoot?.isExternal ? "a model outside this project" : "the model";
  if (!pi.hasUI)
    throw createNotRunError(`it changes ${target}, so the user must confirm it, and this session has no UI`);
  const serializedArguments = JSON.stringify(args, null, 2);
  if (serializedArguments.length > maxArgumentsLength)
    throw createNotRunError(
      `its arguments have ${serializedArguments.length} characters, and more than ${maxArgumentsLength} are too long to confirm`,
    );
  const root =
    openedRoot === undefined
      ? (options.root ?? "chosen by the Cratis CLI")
      : `${JSON.stringify(openedRoot.path)}, requested with open-workspace`;
  const details = `Project: ${projectRoot}\nModel root: ${root}\nArguments: ${serializedArguments}`;
  const isConfirmed = await confirmInPages(pi, `Let Screenplay run "${tool.name}"?`, details, {
    signal,
    timeout: confirmTimeoutMs,
  });
  if (!isConfirmed || signal.aborted) throw createNotRunError("the user did not confirm it");
}

async function openWorkspace(call: McpCall, state: ScreenplayState, projectRoot: string): Promise<ToolResult> {
  const { path } = call.args;
  let result: ToolResult | undefined;
  try {
    result = await call.send();
    if (!result.isError) state.hasWorkspace = true;
    return result;
  } finally {
    const isOpened = result && !result.isError;
    const isRefused = result && getResultMember(result, "failureKind") === "RootChangeRefused";
    // After a timeout or another error the server may have either root, so a root outside the project is assumed.
    if (typeof path === "string" && !isRefused) {
      const isExternal = isOutsideProject(projectRoot, path);
      if (isOpened || isExternal) state.openedRoot = { path, isExternal };
    }
  }
}

async function runCall(call: McpCall, context: ToolContext<ScreenplayOptions>): Promise<ToolResult> {
  context.signal.throwIfAborted();
  assertUsable(context);
  const { name } = call.tool;
  const state = context.state(createState);
  if (name === "open-workspace") return openWorkspace(call, state, context.projectRoot);
  if (!mutatingTools.includes(name)) return call.send();
  const isAllowed =
    name === "apply" && process.env.CRATIS_SCREENPLAY_APPLY === "allow" && !state.openedRoot?.isExternal;
  if (!isAllowed) await confirmMutation(call, context, state);
  // The selection or the model root may have changed while the dialog was open.
  assertUsable(context);
  function disableScreenplay(cause: string): never {
    state.indeterminateTool = name;
    context.notify(describeUnknownOutcome(name), "error");
    throw new Error(`${describeUnknownOutcome(name)}\n${cause}`);
  }
  const result = await call
    .send()
    .catch((error: McpCallError) =>
      isUnknownOutcomeError(error) ? disableScreenplay(messageOf(error)) : Promise.reject(error),
    );
  const [part] = result.content;
  return isUnknownOutcomeResult(result, name, state.hasWorkspace === true)
    ? disableScreenplay(part?.type === "text" ? part.text : "")
    : result;
}

export default {
  isOptional,

  async beforeStart(launch, context) {
    assertUsable(context);
    const state = context.state(createState);
    delete state.hasWorkspace;
    delete state.openedRoot;
    // A plugin's own "screenplay" server may be a program other than the Cratis CLI.
    if (launch.args.join(" ") !== "screenplay mcp") return launch;
    if (isOptional(context)) state.versionError ??= checkCliVersion(launch, context.sessionSignal);
    const errorMessage = await state.versionError;
    if (errorMessage) throw new Error(errorMessage);
    return { ...launch, args: [...launch.args, "--project-root", context.projectRoot] };
  },

  checkServer({ name, tools }) {
    if (name !== serverName) throw new Error(`the server reports the name "${name}", expected "${serverName}"`);
    const unsafeTool = tools.find(
      ({ name, annotations }) =>
        !mutatingTools.includes(name) && (annotations?.readOnlyHint !== true || annotations.destructiveHint),
    );
    if (unsafeTool)
      throw new Error(`tool "${unsafeTool.name}" is not read-only; only ${mutatingTools.join(" and ")} may write`);
  },

  // Calls are serialized, so that none is sent while a mutation is pending.
  aroundCall(call, context) {
    const state = context.state(createState);
    const result = state.lastCall.then(() => runCall(call, context));
    state.lastCall = result.catch(() => undefined);
    return result;
  },
} satisfies McpServerModule<ScreenplayOptions>;
