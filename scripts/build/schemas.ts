import type { Plugin } from "rolldown";
import { AiJson } from "../../manifest/schema/ai-json.ts";
import { Condition } from "../../manifest/schema/condition.ts";
import { Manifest } from "../../manifest/schema/manifest.ts";

const draft = { $schema: "http://json-schema.org/draft-07/schema#" };

// Every kind has conditions in four places.
const manifest = JSON.parse(
  JSON.stringify(Manifest).replaceAll(JSON.stringify(Condition), '{"$ref":"#/definitions/condition"}'),
);

/** The JSON Schema files that `$schema` points editors to. */
export const emitSchemas = (): Plugin => ({
  name: "published-schemas",
  generateBundle() {
    const schemas = {
      manifest: { ...draft, ...manifest, definitions: { condition: Condition } },
      ai: { ...draft, ...AiJson },
    };
    for (const [name, schema] of Object.entries(schemas)) {
      this.emitFile({
        type: "asset",
        fileName: `schemas/${name}.schema.json`,
        source: JSON.stringify(schema, null, 2),
      });
    }
  },
});
