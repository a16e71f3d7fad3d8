// Made from the manifest by `cratis-pi types`. Change the manifest, not this file.
import type { ArgumentsOf, OptionsOf } from "@cratis/pi";

export type Arguments =
  & Record<"quality-gate", ArgumentsOf<{"type":"object","properties":{"timeoutSeconds":{"type":"integer","minimum":1,"maximum":600},"base":{"type":"string"}}}>>;

export type Options =
  & Record<"quality-gate/before-settle", OptionsOf<{"type":"object","properties":{"runBeforeSettle":{"type":"boolean","default":false}},"additionalProperties":false}>>
  & Record<"write-guard" | "secrets-guard" | "secrets-guard/redaction", OptionsOf<{"type":"object","properties":{"allowPaths":{"type":"array","items":{"type":"string","minLength":1}}},"additionalProperties":false}>>;
