import { parseArguments, type ShellCommand, shellCommands } from "@cratis/pi";
import { getShellChanges } from "../changes/shell-changes.ts";
import type { Violation } from "../guard.ts";
import { createShellCheck } from "../shell-check.ts";
import { parseCratisRepository } from "./origin.ts";
import { checkChanges } from "./rules.ts";

const relevancePattern =
  /\.(env|pi|claude|cratis|mcp)|lock\.|\.lock|global\.json|nuget\.config|packages\.props|@generated/i;

const originViolation: Violation = {
  cause: "this may make a Cratis repository the `origin`, which allows writes to the checkout's dependency files.",
  remedy: "Ask the user to set the remote.",
};

function maySetCratisOrigin({ name, args }: ShellCommand): boolean {
  if (name !== "git") return false;
  const { operands } = parseArguments(args, ["-C", "-c", "-t", "-m"]);
  const [group, subcommand, remote, newName] = operands;
  if (group === "remote" && subcommand === "rename") return newName === "origin";
  const setsOrigin = group === "remote" ? remote === "origin" : operands.includes("remote.origin.url");
  return setsOrigin && operands.some(parseCratisRepository);
}

export const checkShell = createShellCheck(relevancePattern, (event, context) =>
  shellCommands(event).some(maySetCratisOrigin)
    ? originViolation
    : checkChanges(getShellChanges(event, context.cwd), context),
);
