import Type, { type Static } from "typebox";
import { validateSchema } from "../../base/schema.ts";
import { type Head, type JsonNode, listChildren, type PluginReader } from "./reader.ts";

const Option = Type.Partial(
  Type.Object({
    type: Type.Enum(["string", "number", "boolean", "directory", "file"]),
    title: Type.String(),
    description: Type.String(),
    default: Type.Unknown(),
    required: Type.Boolean(),
    sensitive: Type.Boolean(),
    multiple: Type.Boolean(),
    options: Type.Array(Type.String()),
    min: Type.Number(),
    max: Type.Number(),
  }),
);

function toSchema(option: Static<typeof Option>): object {
  const { type, title, description = title, sensitive, multiple, options, min, max } = option;
  const item = {
    type: type === "number" || type === "boolean" ? type : "string",
    ...(options && { enum: options }),
    ...(min !== undefined && { minimum: min }),
    ...(max !== undefined && { maximum: max }),
  };
  return {
    ...(multiple ? { type: "array", items: item } : item),
    ...(description && { description }),
    ...(sensitive && { writeOnly: true }),
    ...(option.default !== undefined && { default: multiple ? [option.default].flat() : option.default }),
  };
}

/** Converts each `userConfig` in `nodes` to the plugin's options. */
export function readUserConfig(reader: PluginReader, nodes: JsonNode[]): Pick<Head, "options"> {
  const required: string[] = [];
  const properties = nodes.flatMap(listChildren).flatMap(([key, node]) => {
    if (!reader.validate(Option, node)) return [];
    const option = node.value as Static<typeof Option>;
    const schema = toSchema(option);
    const [error] = validateSchema({ properties: { default: schema } }, schema);
    if (error) reader.reportInvalid(node, `In the option "${key}", ${error.cause}`);
    else if (option.required) required.push(key);
    return error ? [] : [[key, schema]];
  });
  if (properties.length === 0) return {};
  return { options: { type: "object", properties: Object.fromEntries(properties), required } };
}
