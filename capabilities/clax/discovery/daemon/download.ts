import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { chmod, mkdir, mkdtemp, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { cpus } from "node:os";
import { basename, dirname, join } from "node:path";
import { messageOf } from "@cratis/pi";
import { extract } from "tar";
import { mebibyte } from "../../protocol/limits.ts";
import { checkSize } from "../../transport/size-limits.ts";
import { type ClaxHome, pinnedVersion } from "../home.ts";
import type { DiscoveryOptions } from "../options.ts";
import { compareVersions, getChecksumPath, isIntactRelease } from "./release.ts";

const defaultReleasesUrl = "https://github.com/empathic/clax/releases/download";
const archiveLimit = { bytes: 512 * mebibyte, code: "daemon_unreachable" };
const staleStagingAgeMs = 3_600_000;

const systemByPlatform: Record<string, string> = { darwin: "apple-darwin", linux: "unknown-linux-musl" };
const processorByArchitecture: Record<string, string> = { arm64: "aarch64", x64: "x86_64" };

function getReleaseName(): string {
  const { platform, arch } = process;
  const isRosetta = platform === "darwin" && cpus()[0]?.model.startsWith("Apple");
  const [processor, system] = [processorByArchitecture[isRosetta ? "arm64" : arch], systemByPlatform[platform]];
  if (!processor || !system) throw new Error(`there is no release for ${platform} on ${arch}`);
  return `clax-${pinnedVersion}-${processor}-${system}`;
}

/** Downloads the pinned release and installs it atomically in `home`. */
export async function downloadRelease({ home, signal, progress }: DiscoveryOptions): Promise<void> {
  const timeoutController = new AbortController();
  const seconds = Number(process.env.CLAX_DOWNLOAD_TIMEOUT) || 300;
  const timer = setTimeout(
    () => timeoutController.abort(new Error(`the download timed out after ${seconds} s (CLAX_DOWNLOAD_TIMEOUT)`)),
    seconds * 1000,
  );
  try {
    const name = getReleaseName();
    const downloadSignal = AbortSignal.any([timeoutController.signal, ...(signal ? [signal] : [])]);
    await installArchive(home, name, await fetchVerifiedArchive(`${name}.tar.gz`, downloadSignal, progress));
  } catch (error) {
    const advice = 'Try again, set CLAX_BIN, or use the option "server": "embedded".';
    // `fetch` has a generic message, and puts the reason in `cause`.
    const reason = messageOf((error as Error).cause ?? error) || messageOf(error);
    throw new Error(`Clax ${pinnedVersion} could not be installed: ${reason}. ${advice}`);
  } finally {
    clearTimeout(timer);
  }
  await pruneReleases(home.releases).catch(() => undefined);
}

async function fetchVerifiedArchive(
  file: string,
  signal: AbortSignal,
  progress: DiscoveryOptions["progress"],
): Promise<Buffer> {
  const checksums = String(await fetchAsset("SHA256SUMS", signal)).split("\n");
  const [expected] = checksums.map((line) => line.trim().split(/\s+\*?/)).find(([, name]) => name === file) ?? [];
  if (!expected) throw new Error(`the release's SHA256SUMS does not list ${file}`);
  const archive = await fetchAsset(file, signal, progress);
  if (hash("sha256", archive) !== expected.toLowerCase())
    throw new Error(`${file} does not match the release's checksum`);
  return archive;
}

async function fetchAsset(name: string, signal: AbortSignal, progress?: DiscoveryOptions["progress"]): Promise<Buffer> {
  const base = (process.env.CLAX_RELEASE_BASE_URL || defaultReleasesUrl).replace(/\/$/, "");
  const response = await fetch(`${base}/v${pinnedVersion}/${name}`, { signal });
  if (response.status !== 200 || !response.body)
    throw new Error(`the download of ${name} returned HTTP status ${response.status}`);
  const total = Number(response.headers.get("content-length")) || Number.POSITIVE_INFINITY;
  const chunks: Uint8Array[] = [];
  let size = 0;
  let reportedPercent: number | undefined;
  for await (const chunk of response.body) {
    chunks.push(chunk);
    size += chunk.length;
    checkSize(name, size, archiveLimit);
    const percent = 20 * Math.floor((5 * size) / total);
    if (percent !== reportedPercent) progress?.(`Downloading Clax ${pinnedVersion}: ${percent}%`);
    reportedPercent = percent;
  }
  return Buffer.concat(chunks);
}

async function installArchive(home: ClaxHome, name: string, archive: Buffer): Promise<void> {
  await mkdir(home.releases, { recursive: true, mode: 0o700 });
  const staging = await mkdtemp(join(home.releases, ".staging."));
  try {
    const [file, binary] = [join(staging, "archive.tar.gz"), join(staging, name, "clax")];
    await writeFile(file, archive);
    const isBinary = (path: string, entry: object): boolean =>
      path === `${name}/clax` && "type" in entry && entry.type === "File";
    await extract({ file, cwd: staging, filter: isBinary, preserveOwner: false });
    if (!existsSync(binary)) throw new Error(`the archive has no ${name}/clax`);
    await chmod(binary, 0o755);
    await writeFile(getChecksumPath(binary), `${hash("sha256", await readFile(binary))}\n`);
    if (!(await isIntactRelease(binary, pinnedVersion)))
      throw new Error(`the binary does not run as clax ${pinnedVersion}`);
    await commitInstallation(dirname(binary), home.pinned, join(staging, "damaged"));
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

/** Renames `stagedDirectory` to the release directory. A valid installation by a concurrent process is kept. */
async function commitInstallation(stagedDirectory: string, pinned: string, backupDirectory: string): Promise<void> {
  const tryRename = (): Promise<boolean> =>
    rename(stagedDirectory, dirname(pinned)).then(
      () => true,
      () => isIntactRelease(pinned, pinnedVersion),
    );
  if (await tryRename()) return;
  await rename(dirname(pinned), backupDirectory);
  if (!(await tryRename())) throw new Error(`${dirname(pinned)} cannot be replaced`);
}

/** Removes stale staging directories and earlier releases, except the newest, which Clax needs for a rollback. */
async function pruneReleases(releases: string): Promise<void> {
  const names = await readdir(releases);
  const earlier = names.filter((name) => /^\d+\.\d+\.\d+$/.test(name) && compareVersions(name, pinnedVersion) < 0);
  const obsolete = earlier.sort(compareVersions).slice(0, -1);
  for (const path of names.map((name) => join(releases, name))) {
    const isStaleStaging =
      /^\.(staging|stale)\./.test(basename(path)) && Date.now() - (await stat(path)).mtimeMs > staleStagingAgeMs;
    if (isStaleStaging || obsolete.includes(basename(path))) await rm(path, { recursive: true, force: true });
  }
}
