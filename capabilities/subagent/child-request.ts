// The interface that an agent has both in its own process and in Pi's.
import type { ChildSettings, JobDirectory } from "./child/job-directory.ts";
import type { ChildEvent } from "./events.ts";

export interface ChildRequest {
  cwd: string;
  /** Pi's flags for the model, the tools and the session file. */
  args: string[];
  env: NodeJS.ProcessEnv;
  prompt: string;
  /** The provider of the agent's model. */
  provider?: string;
  settings: ChildSettings;
  directory: JobDirectory;
}

export interface Child {
  events: AsyncIterable<ChildEvent>;
  /** Resolves when nothing of the child is left running, with the error to report if it has not answered. */
  ended: Promise<string>;
  end(): Promise<unknown>;
}
