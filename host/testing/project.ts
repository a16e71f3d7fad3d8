import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { spawn } from "cross-spawn";
import { resolvePackagePath } from "../base/package-root.ts";
import { type Script, type ScriptedModel, startModel } from "./model.ts";
import { PiProcess } from "./pi-process.ts";

/** Contents by relative path. An object is written as JSON. */
export type Files = Record<string, string | Uint8Array | object>;

export interface ProjectOptions {
  files?: Files;
  /** The program and first arguments that start Pi; `pi` from `PATH` by default. */
  pi?: string[];
  env?: NodeJS.ProcessEnv;
  /** Pi's settings for the user. By default `packages` loads this package. */
  settings?: object;
}

export interface RunOptions {
  script?: Script;
  /** More arguments for Pi. */
  args?: string[];
  /** A directory of the project to work in. */
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  /** The time after which the process is killed. The default is 110 s, and 0 disables the timeout. */
  timeoutMs?: number;
}

export interface Finished {
  code: number | null;
  stdout: string;
  stderr: string;
}

/** The only environment variables that are inherited, so that no key or setting of the real user is visible. */
const inheritedVariables = /^(PATH|PATHEXT|SystemRoot|WINDIR|ComSpec|ProgramFiles.*|TEMP|TMP|TMPDIR|LANG)$/i;

/** A temporary project and home directory, in which the real Pi runs against a scripted model. */
export class TestProject {
  readonly root: string;
  readonly home: string;
  readonly agentDir: string;
  readonly env: NodeJS.ProcessEnv;
  readonly #temporaryDirectory: string;
  readonly #piCommand: string[];
  readonly #processes: PiProcess[] = [];
  readonly #models: ScriptedModel[] = [];

  constructor({ files = {}, pi = ["pi"], env, settings }: ProjectOptions = {}) {
    this.#temporaryDirectory = realpathSync.native(mkdtempSync(join(tmpdir(), "cratis-pi-")));
    this.#piCommand = pi;
    this.root = join(this.#temporaryDirectory, "project");
    this.home = join(this.#temporaryDirectory, "home");
    this.agentDir = join(this.home, ".pi", "agent");
    this.env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => inheritedVariables.test(name))),
      HOME: this.home,
      USERPROFILE: this.home,
      PI_CODING_AGENT_DIR: this.agentDir,
      PI_OFFLINE: "1",
      CLAX_NO_OPEN: "1",
      ...env,
    };
    mkdirSync(this.root);
    this.write(files);
    const defaults = {
      defaultProvider: "scripted",
      defaultModel: "scripted",
      defaultProjectTrust: "always",
      retry: { enabled: false },
    };
    this.write({ "settings.json": { ...defaults, packages: [resolvePackagePath("")], ...settings } }, this.agentDir);
  }

  path(relative: string): string {
    return resolve(this.root, relative);
  }

  write(files: Files, directory: string = this.root): void {
    for (const [relative, content] of Object.entries(files)) {
      const file = resolve(directory, relative);
      mkdirSync(dirname(file), { recursive: true });
      const isRaw = typeof content === "string" || content instanceof Uint8Array;
      writeFileSync(file, isRaw ? content : JSON.stringify(content, null, 2));
    }
  }

  read(relative: string): string {
    return readFileSync(this.path(relative), "utf8");
  }

  /** Runs a program in this project's environment, and waits for it to exit. */
  async exec(argv: string[], options: RunOptions = {}): Promise<Finished> {
    const child = this.#spawn(argv, options);
    child.stdin?.end();
    const outputs = [child.stdout, child.stderr].map((stream) => (stream ? text(stream) : ""));
    const [[code], stdout = "", stderr = ""] = await Promise.all([once(child, "close"), ...outputs]);
    return { code, stdout, stderr };
  }

  /** Runs `cratis-pi`. */
  cli(...args: string[]): Promise<Finished> {
    return this.exec([process.execPath, resolvePackagePath("dist/cratis-pi.js"), ...args]);
  }

  /** Runs one prompt without a UI, and waits for Pi to exit. Throws if the exit code is not 0. */
  async run({ prompt = "Go on.", ...options }: RunOptions & { prompt?: string } = {}): Promise<PiProcess> {
    const pi = await this.#startPi(["--mode", "json", "-p", prompt], options);
    const code = await pi.close();
    if (code !== 0) throw new Error(`Pi exited with code ${code}.\n${pi.stderr}`);
    return pi;
  }

  /** Starts Pi in RPC mode, where it has a UI and takes commands. */
  async start(options: RunOptions = {}): Promise<PiProcess> {
    const pi = await this.#startPi(["--mode", "rpc"], options);
    await pi.send({ type: "get_state" });
    return pi;
  }

  /** Starts a scripted model and writes it to `models.json`, for a Pi that the caller starts. */
  async serveModel(script: Script): Promise<ScriptedModel> {
    const model = await startModel(script);
    this.#models.push(model);
    const models = [{ id: "scripted", input: ["text", "image"], contextWindow: 10_000_000 }];
    const scripted = { baseUrl: model.url, api: "openai-completions", apiKey: "none", models };
    this.write({ "models.json": { providers: { scripted } } }, this.agentDir);
    return model;
  }

  /** Terminates any running Pi and scripted model, and removes the temporary directories. */
  async dispose(): Promise<void> {
    for (const { child } of this.#processes) child.kill();
    await Promise.allSettled(this.#processes.map(({ exited }) => exited));
    for (const model of this.#models) model.close();
    rmSync(this.#temporaryDirectory, { recursive: true, force: true, maxRetries: 5 });
  }

  async #startPi(mode: string[], options: RunOptions): Promise<PiProcess> {
    const model = await this.serveModel(options.script ?? []);
    const pi = new PiProcess(this.#spawn([...this.#piCommand, ...(options.args ?? []), ...mode], options), model);
    this.#processes.push(pi);
    return pi;
  }

  #spawn([program = "", ...args]: string[], { cwd = ".", env, timeoutMs = 110_000 }: RunOptions): ChildProcess {
    const limits = { timeout: timeoutMs, killSignal: "SIGKILL" } as const;
    return spawn(program, args, { cwd: this.path(cwd), env: { ...this.env, ...env }, ...limits });
  }
}
