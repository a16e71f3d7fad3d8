import Type, { type Static } from "typebox";
import { createClosedObject, createRecord, createString, createStringList, Exposure } from "./common.ts";

const createOptionalList = (description: string) => Type.Optional(Type.Array(Type.String(), { description }));

const Setting = Type.Union([
  Type.Boolean({ description: "`true` enables the capability regardless of its `when`; `false` disables it." }),
  Type.Object(
    {
      enabled: Type.Optional(Type.Boolean({ description: "Whether the capability is enabled." })),
      exposure: Type.Optional(Exposure),
    },
    { description: "The capability's options. Only `enabled` enables or disables it." },
  ),
]);

const ServerSetting = createClosedObject({
  enabled: Type.Optional(Type.Boolean({ description: "`false` disables the server." })),
  root: Type.Optional(Type.Union([Type.String(), Type.Null()], { description: "Screenplay's model directory." })),
  eager: Type.Optional(
    Type.Boolean({
      description: 'The Cratis CLI rejects this key. Set `"exposure": "direct"` in `capabilities` instead.',
    }),
  ),
});

const MarketplaceSelection = createClosedObject({
  source: createString("A Git or npm source, or a directory."),
  plugins: Type.Optional(
    createStringList("The marketplace's plugins to load. By default, all that it contains itself."),
  ),
});

/** Allows additional keys, because other tools also store settings in this file. */
export const AiJson = Type.Object(
  {
    $schema: Type.Optional(createString("This schema, for editors.")),
    profiles: createOptionalList("Profile ids, which select skills, rules, prompts and MCP servers."),
    languages: createOptionalList("Filters composed profiles and rules. Missing or empty filters nothing."),
    harnesses: createOptionalList("The agents that `cratis ai` installs for."),
    plugins: Type.Optional(
      Type.Array(Type.Union([Type.String(), MarketplaceSelection]), {
        description:
          "Plugins to load: Git and npm sources, directories relative to the project root, and installed packages.",
      }),
    ),
    capabilities: Type.Optional(
      createRecord(Setting, "Enabled states and options by plugin name, full id or glob. The most specific key wins."),
    ),
    mcpServers: Type.Optional(createRecord(ServerSetting, "Settings that the Cratis CLI reads too, by server id.")),
  },
  { description: "A project's Cratis AI configuration." },
);
export type AiJson = Static<typeof AiJson>;
