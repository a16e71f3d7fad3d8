import type { TLocalizedValidationError as SchemaError } from "typebox/error";
import { Check, Errors, Pointer, type XSchema } from "typebox/schema";
import { Settings } from "typebox/system";
import type { JsonFile, JsonPath } from "./json.ts";
import { messageOf, type Problem, toSentence } from "./problems.ts";
import { suggestCorrection } from "./suggest.ts";

/** One violation of a JSON Schema. */
export interface ValidationError extends Pick<Problem, "code" | "cause" | "fix"> {
  path: JsonPath;
}

// Report all of a file's errors at once; typebox's default limit is 8.
Settings.Set({ maxErrors: 200 });

const formatPath = (path: JsonPath): string => (path.length > 0 ? `"${path.join(".")}"` : "The root value");

/** Whether `error` only says that the value has a different type than one union member, which is not useful. */
const isUnionTypeMismatch = (error: SchemaError): boolean =>
  /\/anyOf\/\d+$/.test(error.schemaPath) && (error.keyword === "type" || error.keyword === "const");

function toValidationErrors(error: SchemaError, allErrors: SchemaError[], schema: object): ValidationError[] {
  const path = Pointer.Fragments(error.instancePath);
  const createInvalidValue = (cause: string, fix = "Correct the value."): ValidationError[] => [
    { path, code: "invalid-value", cause: `${formatPath(path)} ${cause}.`, fix },
  ];
  switch (error.keyword) {
    case "additionalProperties": {
      const parentSchema = Pointer.Get(schema, error.schemaPath.slice(1)) as Record<string, object | false> | undefined;
      if (parentSchema?.additionalProperties !== false) return [];
      const knownKeys = Object.keys(parentSchema.properties ?? {});
      return error.params.additionalProperties.map((key) => ({
        path: [...path, key],
        code: "unknown-key",
        cause: `${formatPath([...path, key])} is not a known key.`,
        fix: suggestCorrection(key, knownKeys, `Remove it. The keys here are: ${knownKeys.join(", ") || "none"}.`),
      }));
    }
    case "anyOf": {
      const memberErrors = allErrors.filter((other) => other.schemaPath.startsWith(`${error.schemaPath}/anyOf/`));
      const instanceErrors = memberErrors.filter((other) =>
        `${other.instancePath}/`.startsWith(`${error.instancePath}/`),
      );
      if (!instanceErrors.every(isUnionTypeMismatch)) return [];
      const types = instanceErrors.flatMap((other) => (other.keyword === "type" ? other.params.type : []));
      return createInvalidValue(types.length > 0 ? `must be ${[...new Set(types)].join(" or ")}` : error.message);
    }
    case "boolean":
      return error.schemaPath.endsWith("/additionalProperties")
        ? []
        : createInvalidValue("is not allowed", "Remove it.");
    case "required":
      return createInvalidValue(`lacks "${error.params.requiredProperties.join('" and "')}"`, "Add it.");
    case "enum":
      return createInvalidValue(`must be one of: ${error.params.allowedValues.join(", ")}`);
    case "const":
      return createInvalidValue(`must be ${JSON.stringify(error.params.allowedValue)}`);
    case "minItems":
    case "minLength":
      return error.params.limit === 1
        ? createInvalidValue("is empty", "Fill it in, or remove it.")
        : createInvalidValue(error.message);
    default:
      return createInvalidValue(error.message);
  }
}

const createRootError = (cause: string, fix: string): ValidationError[] => [
  { path: [], code: "invalid-value", cause, fix },
];

/** Returns the errors of `value`. Never throws: a plugin author's `schema` may itself be invalid. */
export function validateSchema(schema: object, value: unknown): ValidationError[] {
  try {
    if (Check(schema as XSchema, value)) return [];
    const [, errors] = Errors(schema as XSchema, value);
    const validationErrors = errors
      .filter((error) => !isUnionTypeMismatch(error))
      .flatMap((error) => toValidationErrors(error, errors, schema));
    if (validationErrors.length > 0) return validationErrors;
    const { instancePath = "", message = "no alternative matches" } = errors[0] ?? {};
    return createRootError(`Schema validation failed at ${instancePath || "/"}: ${message}.`, "Correct the value.");
  } catch (error) {
    return createRootError(toSentence(`The schema is invalid: ${messageOf(error)}`), "Correct the schema.");
  }
}

/** Returns the schema problems of `value`, which is located at path `base` in `json`. */
export const schemaProblems = (schema: object, value: unknown, json: JsonFile, base: JsonPath = []): Problem[] =>
  validateSchema(schema, value).map(({ path, ...error }) => ({ ...json.at([...base, ...path]), ...error }));
