import Type, { type Static } from "typebox";
import { createClosedObject, createString, createStringList } from "./common.ts";

const ManagedExtension = createClosedObject({
  extension: createString("A directory of `.pi/extensions` that the installation must have."),
  exceptVersion: Type.Optional(
    createClosedObject(
      { contains: createString("Text in its `index.ts`."), lacks: createString("Text that is not in its `index.ts`.") },
      "A version of that extension that does not satisfy the condition.",
    ),
  ),
});

export const Condition = createClosedObject(
  {
    profiles: Type.Optional(createStringList("One of these profiles is resolved. `*` matches any text.")),
    listedProfiles: Type.Optional(
      createStringList("One of these profiles is listed in `ai.json` itself. `*` matches any text."),
    ),
    languages: Type.Optional(createStringList("`ai.json` lists one of these languages, or none at all.")),
    harnesses: Type.Optional(createStringList("`ai.json` lists one of these harnesses, or has no `harnesses`.")),
    files: Type.Optional(
      createStringList("One of these paths exists under the project root. The last segment may be a glob."),
    ),
    tools: Type.Optional(createStringList("Pi or another extension has a tool with one of these names.")),
    aiJson: Type.Optional(Type.Boolean({ description: "Whether the project has a `.cratis/ai.json`." })),
    claxConfig: Type.Optional(Type.Boolean({ description: "Whether the machine has a Clax config." })),
    managed: Type.Optional(
      Type.Union([Type.Literal(true), ManagedExtension], {
        description: "Pi runs in an installation that `cratis ai` manages, optionally one with a given Pi extension.",
      }),
    ),
  },
  "A condition, which is true if all of its keys are true.",
);
export type Condition = Static<typeof Condition>;

const createConditionList = (description: string) =>
  Type.Optional(Type.Union([Condition, Type.Array(Condition, { minItems: 1 })], { description }));

export const conditionKeys = {
  when: createConditionList(
    "Active only if this condition, or any condition of a list, is true. `true` in `ai.json` overrides it.",
  ),
  unless: createConditionList("Inactive if this condition, or any condition of a list, is true. Nothing overrides it."),
};
