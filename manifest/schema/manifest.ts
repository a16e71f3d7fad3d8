import Type, { type Static, type TSchema } from "typebox";
import { createClosedObject, createIdentifier, createString } from "./common.ts";
import { entrySchemas, type KindName, sharedKeys } from "./entries.ts";

const createManifestSchema = <Item extends TSchema>(item: Item) =>
  createClosedObject(
    {
      $schema: Type.Optional(createString("This schema, for editors.")),
      name: createIdentifier("The plugin's name, which is the prefix of its capability ids."),
      description: Type.Optional(
        createString("The plugin's purpose. `cratis_tools` shows this line for its on-demand tools."),
      ),
      version: Type.Optional(createString("The plugin's version, which `add` shows.")),
      requires: Type.Optional(createString("The semver range of @cratis/pi that the plugin needs, such as `>=0.1`.")),
      profileCatalog: Type.Optional(createString("A `profile-catalog.json` whose profiles extend the packaged ones.")),
      claims: Type.Optional(
        Type.Array(Type.Enum(Object.keys(entrySchemas) as KindName[]), {
          description: "Packaged plugins only: the kinds of external capabilities that this plugin's entry activates.",
        }),
      ),
      ...sharedKeys,
      capabilities: Type.Array(item, {
        description: "The capability entries. An invalid entry is reported and skipped; the others load.",
      }),
    },
    "A plugin for @cratis/pi.",
  );

export const Manifest = createManifestSchema(Type.Union(Object.values(entrySchemas)));

/** The manifest without entry validation. Entries are validated separately, so an invalid one is skipped alone. */
export const ManifestHead = createManifestSchema(Type.Unknown());
export type ManifestHead = Static<typeof ManifestHead>;
