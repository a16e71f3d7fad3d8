// Made from the manifest by `cratis-pi types`. Change the manifest, not this file.
import type { ArgumentsOf, OptionsOf } from "@cratis/pi";

export type Arguments = {};

export type Options =
  & Record<"deliver" | "deliver/before-write" | "skill-hints" | "application-anatomy" | "authentication-boundary" | "cratis-folder" | "csharp" | "discoverability" | "documentation" | "elixir" | "github-actions" | "go-engineering" | "go" | "java" | "kotlin" | "observability" | "orleans" | "published-contracts" | "python" | "react" | "screenplay" | "scripting" | "specs.csharp" | "specs.elixir" | "specs" | "specs.typescript" | "storybook" | "typescript" | "vertical-slices", OptionsOf<{"type":"object","properties":{"delivery":{"enum":["after-call","before-write"],"default":"after-call"}},"additionalProperties":false}>>;
