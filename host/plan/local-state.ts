import { basename } from "node:path";
import type { Plugin } from "../plugins/capability.ts";

/** Claude Code rewrites its permissions and its lock file, and its plugins keep their state in `<plugin>.local.md`. */
const localStatePattern = /^(settings\.local\.json|scheduled_tasks\.lock|[^/]+\.local\.md)$/;

/** Whether `name` is such a file of a listed `.claude` directory. With a manifest, a module could import it. */
export const isClaudeLocalState = ({ directory, source }: Plugin, name: string): boolean =>
  basename(directory) === ".claude" && basename(source) !== "manifest.json" && localStatePattern.test(name);
