import { basename } from "node:path";
import packageJson from "../../package.json" with { type: "json" };

/** The names of the packaged plugins: the built entries of `pi.extensions`. */
export const entryNames: string[] = packageJson.pi.extensions
  .filter((entry) => entry.startsWith("./dist/"))
  .map((entry) => basename(entry, ".js"));
