import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** The Clax release whose protocol this client implements, and which it downloads. */
export const pinnedVersion = "0.15.0";

/** The paths of the Clax home directory and of the files in it that the client uses. */
export type ClaxHome = Record<
  | "directory"
  | "daemon"
  | "lastDaemon"
  | "config"
  | "database"
  | "log"
  | "releases"
  | "pinned"
  | "grant"
  | "key"
  | "sessions"
  | "clips",
  string
>;

export function resolveClaxHome(
  directory: string = resolve(process.env.CLAX_HOME || join(homedir(), ".clax")),
): ClaxHome {
  return {
    directory,
    daemon: join(directory, "daemon.json"),
    lastDaemon: join(directory, "cratis-pi-last-daemon.json"),
    config: join(directory, "config.toml"),
    database: join(directory, "clax.db"),
    log: join(directory, "logs", "daemon.log"),
    releases: join(directory, "bin"),
    pinned: join(directory, "bin", pinnedVersion, "clax"),
    grant: join(directory, "remote.json"),
    key: join(directory, "remote.key"),
    sessions: join(directory, "remote-sessions"),
    clips: join(directory, "remote-cache", "clips"),
  };
}
