import { type Node, parseTree } from "jsonc-parser";

export type JsonPath = (string | number)[];

/** Returns the members of an object or array node. As in `JSON.parse`, the last duplicate key wins. */
export const getMembers = ({ type, children = [] }: Node): Map<string, Node | undefined> =>
  new Map(
    children.map((child, index) =>
      type === "array" ? [String(index), child] : [child.children?.[0]?.value, child.children?.[1]],
    ),
  );

/**
 * Returns a function that finds the line of the value at `path`, or of its nearest existing ancestor. The cost of a
 * lookup does not depend on the length of `text`.
 */
export function createLineFinder(text: string): (path: JsonPath) => number {
  const root = parseTree(text);
  const members = new Map<Node, ReturnType<typeof getMembers>>();
  const lineByOffset = new Uint32Array(text.length + 1);
  for (let offset = 0, line = 1; offset <= text.length; line += Number(text[offset++] === "\n"))
    lineByOffset[offset] = line;

  const findNode = (node: Node, [key, ...rest]: JsonPath): Node => {
    if (key === undefined) return node;
    const member = members.getOrInsertComputed(node, getMembers).get(String(key));
    return member ? findNode(member, rest) : node;
  };
  return (path) => lineByOffset[root ? findNode(root, path).offset : 0] ?? 1;
}
