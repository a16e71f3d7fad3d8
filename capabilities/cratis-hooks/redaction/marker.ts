import { callText, commandOf, targetPaths } from "@cratis/pi";
import { readSmallFile } from "../files.ts";
import type { GuardCheck } from "../guard.ts";

const markerPattern = /\[redacted-secret:[\w.-]{1,100}\]/g;

export const formatMarker = (name: string): string => `[redacted-secret:${name.slice(0, 100)}]`;

/** Rejects a call that would use a marker in place of its value. A file may keep the markers that it already has. */
export const checkMarkers: GuardCheck = (event, { cwd }) => {
  const isWriting = ["write", "edit"].includes(event.toolName) || commandOf(event) !== undefined;
  const markers = isWriting ? callText(event).match(markerPattern) : undefined;
  if (!markers) return undefined;
  const [path] = targetPaths(event, cwd);
  const currentMarkers = new Set((path && readSmallFile(path)?.match(markerPattern)) || []);
  const marker = markers.find((candidate) => !currentMarkers.has(candidate));
  if (!marker) return undefined;
  return {
    cause: `${marker} replaces a secret in tool results. It is not the value, and writing it would destroy the value.`,
    remedy: "Edit only the text around it, or refer to the secret by its environment variable.",
  };
};
