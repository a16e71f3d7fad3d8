import { type Command, forEachChild, parse, type Redirection, type SyntaxNode } from "unbash";
import { parseArguments, wordList } from "./arguments.ts";
import type { Dialect, OutputTarget, ShellCommand } from "./command.ts";
import { resolveDirectoryChange } from "./paths.ts";
import { translateToBash } from "./powershell.ts";
import { unwrapCommand } from "./unwrap.ts";
import { expandWord, getProgramName, predictOutput, type Word } from "./words.ts";
import { wrappers } from "./wrappers.ts";

interface ShellScope {
  /** The state of one shell process. `cd` changes it for all of that shell's commands. */
  shell: { directory: string; previous: string };
  input: string;
  depth: number;
}

type Redirects = Pick<ShellCommand, "reads" | "writes" | "input">;

const maxDepth = 64;
/** Each nesting level parses its text again. A limit on the total keeps the time linear in `length`. */
const getParseBudget = (length: number): number => 200_000 + 8 * length;

const maxExpansionDepth = 1000;

/** Parse time is superlinear in the depth of expansions, so they are counted first, whether quoted or not. */
function exceedsExpansionDepth(script: string): boolean {
  let depth = 0;
  for (const [token] of script.matchAll(/\$[({]|[<>]\(|[)}]/g)) {
    depth = token.length > 1 ? depth + 1 : Math.max(depth - 1, 0);
    if (depth > maxExpansionDepth) return true;
  }
  return false;
}

const changeDirectoryCommands = wordList("cd chdir pushd set-location sl push-location");
const popDirectoryCommands = wordList("popd pop-location");

const createSubshell = (scope: ShellScope): ShellScope => ({ ...scope, shell: { ...scope.shell } });

/** Returns the target of the last redirect of standard output in `nodes`. */
function getRedirectTarget(nodes: readonly Redirection[]): OutputTarget | undefined {
  const redirect = nodes.findLast(
    ({ operator, descriptor }) =>
      /^&?>/.test(operator) && (!descriptor || (descriptor.type === "FileDescriptor" && descriptor.value === 1)),
  );
  if (redirect?.type !== "Redirect") return undefined;
  return { kind: /^(\/dev\/null|\$null|nul)$/i.test(redirect.target?.value ?? "") ? "discarded" : "file" };
}

function changeDirectory(shell: ShellScope["shell"], { name, args }: ShellCommand): void {
  if (!changeDirectoryCommands.includes(name) && !popDirectoryCommands.includes(name)) return;
  const [target = "~"] = popDirectoryCommands.includes(name) ? ["-"] : parseArguments(args).operands;
  [shell.previous, shell.directory] = [
    shell.directory,
    target === "-" ? shell.previous : resolveDirectoryChange(shell.directory, target),
  ];
}

/** Collects the commands of a script. Each visit returns its node's predicted output, which may be piped to a shell. */
export class CommandCollector {
  readonly commands: ShellCommand[] = [];
  /** All words, including those outside commands, such as a loop's list. */
  readonly words: { value: string; directory: string }[] = [];
  hasSyntaxError = false;
  #parseBudget = 0;

  /** Throws a `RangeError` if `script` is nested too deeply. The commands collected until then remain. */
  collect(script: string, dialect: Dialect): void {
    this.#parseBudget = getParseBudget(script.length);
    this.#visitScript(script, dialect, { shell: { directory: ".", previous: "." }, input: "", depth: 0 });
  }

  #enterScope(scope: ShellScope, length = 0): ShellScope {
    this.#parseBudget -= length;
    if (scope.depth > maxDepth || this.#parseBudget < 0) throw new RangeError("nested too deeply");
    return { ...scope, depth: scope.depth + 1 };
  }

  #visitScript(text: string, dialect: Dialect | undefined, scope: ShellScope): string {
    const innerScope = this.#enterScope(scope, text.length);
    const script = dialect === "powershell" ? translateToBash(text) : text;
    if (exceedsExpansionDepth(script)) throw new RangeError("nested too deeply");
    return this.#visit(parse(script), innerScope);
  }

  #visitChildren(node: SyntaxNode, scope: ShellScope): string {
    let output = "";
    forEachChild(node, (child) => {
      output += this.#visit(child, scope);
    });
    return output;
  }

  #visit(node: SyntaxNode, scope: ShellScope): string {
    switch (node.type) {
      case "Script":
        this.hasSyntaxError ||= Boolean(node.errors?.length);
        return this.#visitChildren(node, scope);
      case "CompoundList":
        return this.#visitChildren(node, this.#enterScope(scope));
      case "CommandExpansion":
      case "ProcessSubstitution":
      case "ParameterExpansion":
      case "ArithmeticExpansion":
      case "ArithmeticCommandExpansion":
        return this.#visitChildren(node, createSubshell(this.#enterScope(scope, node.text.length)));
      case "Subshell":
      case "Function":
        return this.#visitChildren(node, createSubshell(scope));
      case "Pipeline": {
        const createStageScope = node.commands.length > 1 ? createSubshell : () => scope;
        let previousStart = this.commands.length;
        return node.commands.reduce((input, part) => {
          const start = this.commands.length;
          const output = this.#visit(part, { ...createStageScope(scope), input });
          const command = this.commands.length > start ? this.commands.at(-1) : undefined;
          this.#setOutputTarget(command && { kind: "pipe", command }, previousStart, start);
          previousStart = start;
          return output;
        }, scope.input);
      }
      case "Redirected": {
        const redirects = this.#visitRedirects(node.redirects, scope);
        this.#recordCommand([], redirects, scope);
        const start = this.commands.length;
        const output = this.#visit(node.command, { ...scope, input: redirects.input });
        this.#setOutputTarget(getRedirectTarget(node.redirects), start);
        return output;
      }
      case "Command":
        return this.#visitCommand(node, scope);
      case "Word": {
        const output = this.#visitChildren(node, scope);
        this.words.push({ value: node.value, directory: scope.shell.directory });
        return output;
      }
      default:
        return this.#visitChildren(node, scope);
    }
  }

  /** Sets the target of the commands from index `start` to `end` that have none. */
  #setOutputTarget(target: OutputTarget | undefined, start: number, end = this.commands.length): void {
    if (target) for (const command of this.commands.slice(start, end)) command.outputTarget ??= target;
  }

  #visitRedirects(nodes: readonly Redirection[], scope: ShellScope): Redirects {
    const redirects: Redirects = { reads: [], writes: [], input: scope.input };
    for (const node of nodes) {
      const output = this.#visit(node, scope);
      if (node.type === "HereDoc") {
        const texts = node.body.parts?.map((part) => (part.type === "Literal" ? part.value : part.text));
        redirects.input = texts?.join("") ?? node.body.text;
        continue;
      }
      const target = node.target?.value ?? "";
      if (node.type === "HereString") redirects.input = target;
      else if (node.operator === "<") {
        redirects.reads.push(target);
        redirects.input = output;
      } else if (!(node.operator.endsWith("&") && /^\d*-?$/.test(target))) redirects.writes.push(target);
    }
    return redirects;
  }

  #visitCommand(node: Command, scope: ShellScope): string {
    const visitPart = (part: SyntaxNode): string => {
      const start = this.commands.length;
      const output = this.#visit(part, scope);
      if (part.type === "Assignment") this.#setOutputTarget({ kind: "variable", name: part.name ?? "" }, start);
      return output;
    };
    for (const part of node.prefix) if (part.type === "Assignment") visitPart(part);
    const argumentsStart = this.commands.length;
    const words = (node.name ? [node.name, ...node.args] : []).flatMap((word) => expandWord(word, visitPart(word)));
    const argumentsEnd = this.commands.length;
    const redirects = this.#visitRedirects(node.redirects, scope);
    const start = this.commands.length;
    const output = this.#recordCommand(words, redirects, scope);
    const command = this.commands.at(-1);
    this.#setOutputTarget(command && { kind: "argument", command }, argumentsStart, argumentsEnd);
    this.#setOutputTarget(getRedirectTarget(node.redirects), start);
    return output;
  }

  #recordCommand([first, ...rest]: Word[], redirects: Redirects, scope: ShellScope): string {
    const { input } = redirects;
    const program = first?.value ?? "";
    const name = getProgramName(program);
    const args = rest.map(({ value }) => value);
    const writtenArgs = rest.map(({ text }) => text);
    const wrapper = wrappers.get(name);
    const innerCommands = wrapper ? unwrapCommand(wrapper, rest, input) : [];
    // The output of a substitution in command position is executed, as in `$(which cratis) chronicle`.
    if (first?.substitutionOutput)
      innerCommands.push({ script: [first.substitutionOutput.trimEnd(), ...writtenArgs].join(" ") });

    const output = predictOutput(name, args, input);
    const { directory } = scope.shell;
    const command = {
      name,
      program,
      args,
      writtenArgs,
      directory,
      ...redirects,
      output,
      wraps: innerCommands.length > 0,
    };
    this.commands.push(command);
    changeDirectory(scope.shell, command);

    for (const inner of innerCommands) {
      const sharesShell = inner.directory === undefined && ("words" in inner || wrapper?.sharesShell);
      const shell = sharesShell
        ? scope.shell
        : { directory: resolveDirectoryChange(directory, inner.directory ?? "."), previous: directory };
      const innerScope = { ...scope, shell, input: "script" in inner && inner.script === input ? "" : input };
      command.output +=
        "script" in inner
          ? this.#visitScript(inner.script, wrapper?.dialect, innerScope)
          : this.#recordCommand(
              inner.words,
              { ...redirects, writes: [] },
              this.#enterScope(innerScope, inner.words.length),
            );
    }
    return command.output;
  }
}
