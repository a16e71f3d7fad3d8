import type { KindName } from "../../manifest/types.ts";
import { agent } from "./agent.ts";
import { command } from "./command.ts";
import { hook } from "./hook/kind.ts";
import type { Kind } from "./kind.ts";
import { mcpServer } from "./mcp-server/kind.ts";
import { prompt } from "./prompt/kind.ts";
import { rule } from "./rule/kind.ts";
import { pathGuidance } from "./rule/path-guidance.ts";
import { service } from "./service.ts";
import { skill } from "./skill/kind.ts";
import { tool } from "./tool.ts";

/** In the order of activation. Hooks come first, so that the guards are active even if a later kind fails. */
export const kinds: { [Name in KindName]: Kind<Name> } = {
  hook,
  rule,
  "path-guidance": pathGuidance,
  skill,
  prompt,
  agent,
  tool,
  "mcp-server": mcpServer,
  command,
  service,
};

export const getKind = ({ kind }: { kind: KindName }): Kind => kinds[kind] as Kind;
