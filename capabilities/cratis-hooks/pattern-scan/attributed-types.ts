const commentSource = String.raw`//.*|/\*[\s\S]*?(?:\*/|$)`;
const literalSource = String.raw`"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'\\?.'`;
const attribute = String.raw`[[,]\s*(?<attribute>\w+)(?=\s*[\](,])`;
const declaration = String.raw`\b(?<declaration>record|class|struct|interface)\b`;
const tokenPattern = new RegExp([commentSource, literalSource, attribute, declaration, "[{};]"].join("|"), "g");

/** Yields the offsets of each C# type with `attributeName`, from its keyword to its `;` or closing `}`. */
function* findTypeRanges(text: string, attributeName: string): Generator<[start: number, end: number]> {
  let isAttributed = false;
  let start: number | undefined;
  let depth = 0;
  for (const { 0: token, index, groups = {} } of text.matchAll(tokenPattern)) {
    if (start === undefined) {
      if (groups.attribute === attributeName || groups.attribute === `${attributeName}Attribute`) isAttributed = true;
      else if (groups.declaration && isAttributed) [start, isAttributed] = [index, false];
      else if (token === "{" || token === ";") isAttributed = false;
    } else if (token === "{") depth++;
    else if ((token === "}" && --depth <= 0) || (token === ";" && depth === 0)) {
      yield [start, index];
      [start, depth] = [undefined, 0];
    }
  }
  if (start !== undefined) yield [start, text.length];
}

/** Returns, for each of `lines`, whether it overlaps a C# type that has the attribute `attributeName`. */
export function markAttributedLines(lines: string[], attributeName: string): boolean[] {
  const ranges = findTypeRanges(lines.join("\n"), attributeName);
  let range = ranges.next();
  let offset = 0;
  return lines.map((line) => {
    while (!range.done && range.value[1] < offset) range = ranges.next();
    offset += line.length + 1;
    return !range.done && range.value[0] < offset;
  });
}
