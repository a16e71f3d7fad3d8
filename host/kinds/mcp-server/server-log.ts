import { appendFileSync, mkdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { ignoreErrors } from "../../base/problems.ts";
import type { Redactor } from "../../base/redactor.ts";

const maxFileBytes = 256 * 1024;
const maxPendingChars = 64 * 1024;
const flushDelayMs = 250;

/** A server's standard error, log notifications and failures, in a file that all sessions append to. */
export class ServerLog {
  readonly redactor: Redactor;
  readonly #file: string;
  #pendingText = "";
  #flushTimer: NodeJS.Timeout | undefined;

  constructor(file: string, redactor: Redactor) {
    this.#file = file;
    this.redactor = redactor;
  }

  /** Buffers `text`, which may end inside a line. If the buffer is full, its oldest lines are dropped. */
  appendOutput(text: string): void {
    this.#pendingText += text;
    if (this.#pendingText.length > maxPendingChars)
      this.#pendingText = this.#pendingText.slice(-maxPendingChars).replace(/^.*/, "[truncated]");
    this.#flushTimer ??= setTimeout(() => this.flushLines(), flushDelayMs).unref();
  }

  appendEvent(message: string): void {
    const separator = /[^\n]/.test(this.#pendingText.at(-1) ?? "") ? "\n" : "";
    this.appendOutput(`${separator}[${new Date().toISOString()}] ${message}\n`);
  }

  /** Writes complete lines only, so that a value that spans two chunks is redacted. Ignores write errors. */
  flushLines(): void {
    clearTimeout(this.#flushTimer);
    this.#flushTimer = undefined;
    const lines = this.#pendingText.slice(0, this.#pendingText.lastIndexOf("\n") + 1);
    this.#pendingText = this.#pendingText.slice(lines.length);
    if (!lines) return;
    ignoreErrors(() => {
      mkdirSync(dirname(this.#file), { recursive: true });
      if ((statSync(this.#file, { throwIfNoEntry: false })?.size ?? 0) > maxFileBytes)
        renameSync(this.#file, `${this.#file}.1`);
      appendFileSync(this.#file, this.redactor.redactText(lines), { mode: 0o600 });
    });
  }

  readLastLines(lineCount: number): string[] {
    this.flushLines();
    const texts = [`${this.#file}.1`, this.#file].map((file) => ignoreErrors(() => readFileSync(file, "utf8")) ?? "");
    return texts.join("").split("\n").filter(Boolean).slice(-lineCount);
  }
}
