import Type, { type Static } from "typebox";

// The Cratis corpus defines these two formats, so additional keys are allowed.

const optionalList = Type.Optional(Type.Array(Type.String()));

const Profile = Type.Object({
  id: Type.String({ minLength: 1 }),
  composes: optionalList,
  availableTargets: optionalList,
  languages: optionalList,
});
export type Profile = Static<typeof Profile>;

export const ProfileCatalog = Type.Object({
  publicProfiles: Type.Optional(Type.Array(Profile)),
  engineeringProfiles: Type.Optional(Type.Array(Profile)),
});

export const ServerCatalog = Type.Object({
  schemaVersion: Type.String({ pattern: "^1\\.\\d+" }),
  servers: Type.Array(Type.Unknown()),
});

export const CatalogServer = Type.Object({
  id: Type.String(),
  profiles: Type.Array(Type.String(), { minItems: 1 }),
  transport: Type.Literal("stdio"),
  command: Type.String({ minLength: 1 }),
  args: Type.Array(Type.String()),
  env: Type.Optional(Type.Record(Type.String(), Type.String())),
  description: Type.Optional(Type.String()),
});
