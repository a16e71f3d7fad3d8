import { type FSWatcher, lstatSync, readdirSync, statfsSync, statSync, watch } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { getStatSignature } from "../consent/fingerprint.ts";

/** The `statfs` types of ext4, XFS, Btrfs, ZFS, F2FS, tmpfs and OverlayFS. Another machine cannot change these. */
const localFileSystems = [0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0x01021994, 0x794c7630];

/** The user's other programs share the kernel's limit on watches. */
const maxWatcherCount = 2000;

/**
 * Only inotify queues an event before the write returns. Elsewhere, and on Bun, which reads events on another thread, a
 * check could precede the event of an earlier write.
 */
const hasSynchronousEvents = (directory: string): boolean =>
  process.platform === "linux" && !process.versions.bun && localFileSystems.includes(statfsSync(directory).type);

const readSignature = (path: string): string => getStatSignature(statSync(path, { throwIfNoEntry: false })).join();

/** Detects changes under a directory without a `stat` of each file. Where it cannot, it always reports a change. */
export class DirectoryWatch {
  /** Whether it could watch the whole directory. */
  readonly isSupported: boolean = false;
  readonly #watchers: FSWatcher[] = [];
  /** The paths that can change without an event: the root, whose ancestor may be replaced, and linked files. */
  readonly #signatures = new Map<string, string>();

  constructor(directory: string) {
    try {
      if (!hasSynchronousEvents(directory)) return;
      this.#signatures.set(directory, readSignature(directory));
      this.#watchTree(directory);
      this.isSupported = true;
    } catch {
      this.close();
    }
  }

  async hasChanged(): Promise<boolean> {
    // The event loop polls for events between two immediates.
    await setImmediate();
    await setImmediate();
    return this.#watchers.length === 0 || this.#signatures.entries().some(([path, old]) => readSignature(path) !== old);
  }

  close(): void {
    for (const watcher of this.#watchers.splice(0)) watcher.close();
  }

  #watchTree(directory: string): void {
    if (this.#watchers.length === maxWatcherCount) throw new Error(`More than ${maxWatcherCount} directories.`);
    const close = (): void => this.close();
    this.#watchers.push(watch(directory, { persistent: false }, close).on("error", close));
    for (const name of readdirSync(directory)) {
      if (name === ".git") continue;
      const path = join(directory, name);
      const stats = lstatSync(path);
      if (stats.isDirectory()) this.#watchTree(path);
      else if (stats.isSymbolicLink() || stats.nlink > 1) this.#signatures.set(path, readSignature(path));
    }
  }
}
