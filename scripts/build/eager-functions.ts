import { readFileSync } from "node:fs";
import { type Plugin, RolldownMagicString } from "rolldown";
import { type ESTree, parseSync, Visitor } from "rolldown/utils";
import { resolvePackagePath } from "../../host/base/package-root.ts";

/** The bundler adds a suffix such as `$1` to a name that two modules have. */
export const removeBundlerSuffix = (name: string): string => name.replace(/\$\d+$/, "");

/** Returns `code` with each anonymous function, and each one that `names` has, as a parenthesized expression. */
export function parenthesizeFunctions(code: string, names: ReadonlySet<string>): string {
  const { program } = parseSync("chunk.js", code);
  const output = new RolldownMagicString(code);
  const getText = ({ start, end }: ESTree.Span): string => code.slice(start, end);
  const isListed = (id: ESTree.Span): boolean => names.has(removeBundlerSuffix(getText(id)));
  const unlistedValues = new Set<ESTree.Span | null>();

  /** Replaces `method` with its function, between `prefix` and `suffix`. */
  function rewriteMethod(method: ESTree.ObjectProperty | ESTree.MethodDefinition, prefix: string, suffix = ""): void {
    const { start, computed, key, value } = method;
    if (computed || !isListed(key) || value.type !== "FunctionExpression" || getText(value).includes("super")) return;
    const keyword = `${value.async ? "async " : ""}function${value.generator ? "*" : ""}`;
    output.overwrite(start, value.start, `${prefix}(${keyword}`).appendLeft(value.end, `)${suffix}`);
  }

  function rewriteClass({ body }: ESTree.ClassBody): void {
    // A private method becomes a field, which the initializer of an earlier field could not call.
    if (body.some((member) => member.type !== "MethodDefinition" && /\bthis\b/.test(getText(member)))) return;
    for (const member of body) {
      if (member.type !== "MethodDefinition" || member.kind !== "method" || member.static) continue;
      const name = getText(member.key);
      if (name.startsWith("#")) rewriteMethod(member, `${name} = `, ";");
      else rewriteMethod(member, `static { this.prototype.${name} = `, " }");
    }
  }

  new Visitor({
    VariableDeclarator({ id, init }) {
      if (!isListed(id)) unlistedValues.add(init);
    },
    Property(node) {
      if (!isListed(node.key)) unlistedValues.add(node.value);
      if ("method" in node && node.method) rewriteMethod(node as ESTree.ObjectProperty, `${getText(node.key)}: `);
    },
    ArrowFunctionExpression(node) {
      if (!unlistedValues.has(node)) output.prependRight(node.start, "(").appendLeft(node.end, ")");
    },
    ClassBody: rewriteClass,
  }).visit(program);
  for (const statement of program.body) {
    if (statement.type !== "FunctionDeclaration" || !statement.id || !isListed(statement.id)) continue;
    const { start, end, id } = statement;
    // The expression has no name, because some functions assign to their own.
    output.remove(id.start, id.end).prependRight(start, `var ${id.name} = (`).appendLeft(end, ");\n");
    // Unlike a declaration, an assignment is not hoisted.
    if (start > 0) output.move(start, end, 0);
  }
  return output.toString();
}

/**
 * Makes V8 compile the functions that a start calls when it loads the chunks `chunkNames`, as it does for any function in
 * parentheses. Node's compile cache stores only those, and V8 would compile the others again in every process.
 * `npm run profile` updates their list. An outdated list only makes the start slower.
 */
export function compileEagerly(chunkNames: string[]): Plugin {
  const names = new Set(readFileSync(resolvePackagePath("scripts/build/start-functions.txt"), "utf8").split(/\s+/));
  return {
    name: "eager-functions",
    renderChunk: (code, { name }) => (chunkNames.includes(name) ? parenthesizeFunctions(code, names) : null),
  };
}
