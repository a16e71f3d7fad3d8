import Type, { type Static, type TArray, type TObject, type TProperties, type TSchema, type TString } from "typebox";

/** Creates an object schema that rejects unknown keys, so that a typo is reported. */
export const createClosedObject = <Properties extends TProperties>(
  properties: Properties,
  description?: string,
): TObject<Properties> => Type.Object(properties, { additionalProperties: false, ...(description && { description }) });

export const createString = (description: string): TString => Type.String({ minLength: 1, description });

export const createStringList = (description: string): TArray<TString> =>
  Type.Array(Type.String({ minLength: 1 }), { minItems: 1, description });

export const createRecord = <Value extends TSchema>(value: Value, description?: string) =>
  Type.Record(Type.String(), value, description ? { description } : {});

export const createIdentifier = (description: string): TString =>
  Type.String({ pattern: "^[A-Za-z0-9][A-Za-z0-9._-]*$", maxLength: 100, description });

export const Exposure = Type.Enum(["direct", "on-demand"], {
  description: "`direct` declares a tool under its own name; `on-demand` offers it through `cratis_tools` only.",
});
export type Exposure = Static<typeof Exposure>;

export interface ObjectSchema {
  type: "object";
  required?: string[];
  properties?: Record<string, { default?: unknown }>;
}

const typeName = { type: "string", enum: ["string", "number", "integer", "boolean", "array", "object", "null"] };
const typeKeyword = { anyOf: [typeName, { type: "array", items: typeName }] };

export const createObjectSchemaType = (description: string): Type.TUnsafe<ObjectSchema> =>
  Type.Unsafe<ObjectSchema>({
    type: "object",
    description,
    required: ["type"],
    properties: {
      type: { const: "object" },
      required: { type: "array", items: { type: "string" } },
      properties: { type: "object", patternProperties: { "": { type: "object", properties: { type: typeKeyword } } } },
    },
  });
