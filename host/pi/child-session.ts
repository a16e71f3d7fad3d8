// Runs a child Pi as a session in this process, which saves the time and the memory of loading Pi again.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { pathToFileURL } from "node:url";
import type * as PiModule from "@earendil-works/pi-coding-agent";
import { resolvePackagePath } from "../base/package-root.ts";
import { realPath, relativePath } from "../base/paths.ts";
import { messageOf } from "../base/problems.ts";
import { raceWithSignal, withTimeout } from "../base/timeout.ts";
import { setInvocation } from "./invocation.ts";
import { findPiScript, getInheritedFlags } from "./pi-command.ts";

type Sdk = typeof PiModule;

export interface ChildSessionOptions {
  /** Pi's flags `--model`, `--thinking`, `--tools`, `--no-tools` and `--session`. */
  args: string[];
  /** The environment of its command hooks, and `env` in the contexts of its modules. */
  env: NodeJS.ProcessEnv;
  /** The entries of this package to load, such as `cratis-hooks`. */
  entries: string[];
  extensions: PiModule.ExtensionFactory[];
  prompt: string;
  /** Ends the session when it is aborted. */
  signal: AbortSignal;
}

export interface ChildSession {
  /** The events that `--mode json` would print, except `message_update`. */
  events: AsyncIterable<PiModule.AgentSessionEvent>;
  /** Resolves after the session's cleanup, with what a process would have written to standard error. Never rejects. */
  ended: Promise<string>;
  /** Aborts the run. Returns `ended`. */
  end(): Promise<string>;
}

const abortTimeoutMs = 3000;

/** Returns the module of the running Pi, unless Pi is a standalone executable or is embedded in another program. */
async function importSdk({ sessionManager }: PiModule.ExtensionContext): Promise<Sdk | undefined> {
  const script = findPiScript();
  const file = script && join(dirname(script), "index.js");
  const sdk: Sdk | undefined = file && existsSync(file) ? await import(pathToFileURL(file).href) : undefined;
  return sdk && sessionManager instanceof sdk.SessionManager ? sdk : undefined;
}

const isOwnExtension = (path: string): boolean =>
  /^(\.?|(dist|host\/extension)\/[^/]+)$/.test(relativePath(realPath(resolvePackagePath("")), realPath(path)));

/** Another extension may keep state in its modules or in `process`, which the two sessions would share. */
async function hasOtherExtensions(packages: PiModule.DefaultPackageManager, flags: PiModule.Args): Promise<boolean> {
  const installed = flags.noExtensions ? [] : (await packages.resolve(async () => "skip")).extensions;
  const paths = installed.flatMap(({ path, enabled }) => (enabled ? path : []));
  return ![...paths, ...(flags.extensions ?? [])].every(isOwnExtension);
}

function runSession(session: PiModule.AgentSession, options: ChildSessionOptions): ChildSession {
  const controller = new AbortController();
  const signal = AbortSignal.any([options.signal, controller.signal]);
  const events = new Readable({ objectMode: true, read() {} });
  const errors: string[] = [];
  const writeError = (message: string): void => void errors.push(message);
  const recordError = (error: unknown): void => writeError(messageOf(error));
  setInvocation(session.sessionManager, { args: options.args, env: options.env, writeError });
  session.subscribe((event) => {
    // `abort` has no effect on a prompt whose run has not started yet.
    if (event.type === "agent_start" && signal.aborted) void session.abort();
    if (event.type !== "message_update") events.push(event);
  });

  async function runPrompt(): Promise<void> {
    await session.bindExtensions({ mode: "json", onError: ({ error }) => writeError(error) });
    if (!signal.aborted) await session.prompt(options.prompt);
  }

  async function runAndClose(): Promise<string> {
    const run = runPrompt().catch(recordError);
    await raceWithSignal(run, signal).catch(() => void session.abort());
    // This precedes the wait for an aborted run, because it ends the hooks that the run may be waiting for.
    await session.extensionRunner.emit({ type: "session_shutdown", reason: "quit" }).catch(recordError);
    await withTimeout("The abort", abortTimeoutMs, () => run).catch(recordError);
    session.dispose();
    events.push(null);
    return errors.join("\n");
  }

  const ended = runAndClose();
  function end(): Promise<string> {
    controller.abort();
    return ended;
  }
  return { events, ended, end };
}

/**
 * Starts a child session in the parent's directory, with its credentials and its trust in the project. Returns
 * `undefined` if the child needs a process: on Pi 0.73, without Pi's module, or if another extension is loaded.
 */
export async function startChildSession(
  { pi, cwd, agentDir }: { pi: PiModule.ExtensionContext; cwd: string; agentDir: string },
  options: ChildSessionOptions,
): Promise<ChildSession | undefined> {
  // No public member has the credentials of `--api-key` and the providers that were registered at run time.
  const { runtime: modelRuntime } = pi.modelRegistry as unknown as { runtime?: PiModule.ModelRuntime };
  const sdk = modelRuntime && (await importSdk(pi));
  if (!sdk) return undefined;
  const args = [...getInheritedFlags(), ...options.args];
  const flags = sdk.parseArgs(args);
  const settingsManager = sdk.SettingsManager.create(cwd, agentDir, { projectTrusted: pi.isProjectTrusted() });
  const services = { cwd, agentDir, settingsManager };
  const isNamed = ({ provider, id }: { provider: string; id: string }): boolean => `${provider}/${id}` === flags.model;
  const model = pi.model && isNamed(pi.model) ? pi.model : pi.modelRegistry.getAvailable().find(isNamed);
  if (!model || (await hasOtherExtensions(new sdk.DefaultPackageManager(services), flags))) return undefined;

  const resourceLoader = new sdk.DefaultResourceLoader({
    ...services,
    additionalExtensionPaths: options.entries.map((entry) => resolvePackagePath(`dist/${entry}.js`)),
    extensionFactories: options.extensions,
    noContextFiles: flags.noContextFiles,
    noSkills: flags.noSkills,
    noExtensions: true,
    noPromptTemplates: true,
    noThemes: true,
    packageCommandOutput: "capture",
  });
  await resourceLoader.reload();
  // Without one of its extensions, the session would have no guards.
  const [failure] = resourceLoader.getExtensions().errors;
  if (failure) throw new Error(`Failed to load the extension ${failure.path}: ${failure.error}`);
  const { session } = await sdk.createAgentSession({
    ...services,
    resourceLoader,
    modelRuntime,
    model,
    thinkingLevel: flags.thinking,
    tools: flags.noTools ? [] : flags.tools,
    excludeTools: flags.excludeTools,
    sessionManager: flags.session
      ? sdk.SessionManager.open(flags.session, undefined, cwd)
      : sdk.SessionManager.inMemory(cwd),
  });
  return runSession(session, { ...options, args });
}
