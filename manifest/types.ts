export type { Profile } from "./schema/catalogs.ts";
export type { Exposure, ObjectSchema } from "./schema/common.ts";
export type { Condition } from "./schema/condition.ts";
export type { ConsentRequirement, Entry, HookEvent, KindName } from "./schema/entries.ts";
export type { ManifestHead } from "./schema/manifest.ts";
