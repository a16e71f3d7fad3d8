/** The source of a plugin or a setting. Only the `project` origin can require consent. */
export type Origin = "packaged" | "personal" | "project";
