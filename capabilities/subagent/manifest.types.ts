// Made from the manifest by `cratis-pi types`. Change the manifest, not this file.
import type { ArgumentsOf, OptionsOf } from "@cratis/pi";

export type Arguments =
  & Record<"subagent", ArgumentsOf<{"type":"object","properties":{"agent":{"type":"string"},"task":{"type":"string"},"cwd":{"type":"string"},"background":{"type":"boolean"},"id":{"type":"string"},"stop":{"type":"boolean"},"tasks":{"type":"array","maxItems":8,"items":{"type":"object","properties":{"agent":{"type":"string"},"task":{"type":"string"},"cwd":{"type":"string"}},"required":["agent","task"]}},"chain":{"type":"array","items":{"type":"object","properties":{"agent":{"type":"string"},"task":{"type":"string"},"cwd":{"type":"string"}},"required":["agent","task"]}}}}>>;

export type Options =
  & Record<"subagent", OptionsOf<{"type":"object","properties":{"timeoutSeconds":{"type":"integer","minimum":1,"maximum":604800,"default":1800},"maxDepth":{"type":"integer","minimum":1,"default":2}},"additionalProperties":false}>>;
