/** One simple command. The command that a wrapper such as `sudo` runs is listed separately, after the wrapper. */
export interface ShellCommand {
  /**
   * The program's base name, in lower case and without an extension such as `.exe`. Empty if there are only redirects.
   */
  name: string;
  /** The program with its path. */
  program: string;
  /** The unquoted arguments. Variables, substitutions and globs are not expanded. */
  args: string[];
  /** The arguments as written, with their quotes. */
  writtenArgs: string[];
  /** The directory after any preceding `cd` with a literal target: absolute, or relative to the working directory. */
  directory: string;
  /** The files of its input redirects. */
  reads: string[];
  /** The files of its output redirects. */
  writes: string[];
  /** The statically known standard input, such as a here-document or a piped `echo`. */
  input: string;
  /** The statically known standard output. */
  output: string;
  /** Whether it runs another command, as `env make` does and `env` does not. */
  wraps: boolean;
  /** Where its standard output goes, if not to the tool result. */
  outputTarget?: OutputTarget;
}

/** `file` includes standard error. `argument` is a substitution in the words of `command`. */
export type OutputTarget =
  | { kind: "discarded" }
  | { kind: "file" }
  | { kind: "variable"; name: string }
  | { kind: "pipe" | "argument"; command: ShellCommand };

export type Dialect = "bash" | "powershell";

/** A word of a command, and the absolute path that it would refer to. */
export interface WordPath {
  word: string;
  path: string;
}
