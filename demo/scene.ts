import { type Files, type PiProcess, type ProjectOptions, TestProject } from "@cratis/pi/testing";
import { pi1 } from "../test/support/pi-versions.ts";

export interface Scene {
  title: string;
  /** `createProject` creates a temporary project, which is removed when the scene ends. */
  run(createProject: (files: Files, options?: ProjectOptions) => TestProject): Promise<void>;
}

export const printHeading = (text: string): void => console.log(`\n${text}`);

/** Prints the first lines of some output, indented. */
export function printIndented(text: string, limit = 8): void {
  const lines = text.trimEnd().split("\n");
  const shown = lines.slice(0, limit).map((line) => (line.length > 150 ? `${line.slice(0, 149)}…` : line));
  if (lines.length > limit) shown.push(`… ${lines.length - limit} more lines`);
  console.log(shown.map((line) => `    ${line}`).join("\n"));
}

/** Prints each call that the scripted model made, from the one numbered `from`, and what it got back. */
export function printCalls(pi: PiProcess, limit?: number, from = 0): void {
  const calls = pi.events.filter(({ type, parentToolCallId }) => type === "tool_execution_start" && !parentToolCallId);
  for (const [index, { toolName, args }] of [...calls.entries()].slice(from)) {
    console.log(`\n  model> ${toolName} ${JSON.stringify(args).slice(0, 130)}`);
    printIndented(pi.results[index]?.text ?? "", limit);
  }
}

export async function runScene({ title, run }: Scene): Promise<void> {
  console.log(`\n\n== ${title} ==`);
  const projects: TestProject[] = [];
  try {
    await run((files, options) => {
      const project = new TestProject({
        pi: pi1.options.pi,
        ...options,
        files,
        env: { ...pi1.options.env, ...options?.env },
      });
      projects.push(project);
      return project;
    });
  } finally {
    await Promise.all(projects.map((project) => project.dispose()));
  }
}
