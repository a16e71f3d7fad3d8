// The private directory through which a parent and its child Pi communicate. Pi reads standard input to its end.
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createOutputDirectory, type Notice } from "@cratis/pi";
import type { ToolSelection } from "../allowlist.ts";

export interface ChildSettings {
  prompt: string;
  tools: ToolSelection;
  maxTurns?: number;
  apiKey?: { provider: string; key: string };
}

interface JobFiles {
  settings: ChildSettings;
  /** The requested tools that the child does not have. */
  "missing-tools": string[];
  /** The warnings and errors of the child's host. */
  notices: Notice[];
  [steeringMessage: `message-${number}`]: string;
}

export const jobDirectoryVariable = "CRATIS_SUBAGENT_JOB";

export class JobDirectory {
  readonly path: string;

  constructor(path: string = createOutputDirectory()) {
    this.path = path;
  }

  write<Name extends keyof JobFiles>(name: Name, value: JobFiles[Name]): void {
    const file = join(this.path, name);
    writeFileSync(`${file}.partial`, JSON.stringify(value), { mode: 0o600 });
    renameSync(`${file}.partial`, file);
  }

  /** Reads and deletes the file `name`. Returns `undefined` if it does not exist. */
  take<Name extends keyof JobFiles>(name: Name): JobFiles[Name] | undefined {
    const file = join(this.path, name);
    try {
      const text = readFileSync(file, "utf8");
      rmSync(file);
      return JSON.parse(text);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
      throw error;
    }
  }

  remove(): void {
    rmSync(this.path, { recursive: true, force: true });
  }
}
