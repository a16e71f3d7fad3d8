import satisfies from "semver/functions/satisfies.js";
import validRange from "semver/ranges/valid.js";
import packageJson from "../../../package.json" with { type: "json" };
import { isRecord } from "../../base/json.ts";
import type { ValidationError } from "../../base/schema.ts";

/** Returns an error unless this package's version is in the manifest's `requires` range. */
export function validateRequires(manifest: unknown): ValidationError[] {
  const range = isRecord(manifest) && manifest.requires;
  const { version } = packageJson;
  if (typeof range !== "string" || satisfies(version, range, { includePrerelease: true })) return [];
  const [cause, fix] = validRange(range)
    ? [
        `The plugin requires @cratis/pi ${range}, but this is ${version}.`,
        "Update @cratis/pi, or use another version of the plugin.",
      ]
    : [`"requires" is "${range}", which is not a semver range.`, `Write a range such as ">=${version}".`];
  return [{ path: ["requires"], code: "invalid-value", cause, fix }];
}
