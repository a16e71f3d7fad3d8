import { spawn } from "node:child_process";
import { hash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import type { Files } from "@cratis/pi/testing";
import { Header } from "tar";
import { runGit } from "./git.ts";
import { startLoopbackServer } from "./http-server.ts";

const toText = (content: Files[string]): string => (typeof content === "string" ? content : JSON.stringify(content));

/** Writes the paths as given, which `tar` itself would refuse for one outside the archive. */
function createTarball(files: Files): Buffer {
  const blocks = Object.entries(files).flatMap(([path, content]) => {
    const [header, body] = [Buffer.alloc(512), Buffer.from(toText(content))];
    new Header({ path: `package/${path}`, size: body.length, mode: 0o644, type: "File", mtime: new Date(0) }).encode(
      header,
    );
    return [header, body, Buffer.alloc(-body.length & 511)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}

/** A Git server and an npm registry on one loopback port. */
export class SourceServers {
  readonly #directory = realpathSync.native(mkdtempSync(join(tmpdir(), "cratis-pi-sources-")));
  #closeServer = (): void => undefined;
  readonly #packages = new Map<string, Record<string, object>>();
  readonly #tarballs = new Map<string, Buffer>();
  url = "";
  requestCount = 0;
  /** Each response waits for this function. */
  beforeResponse: () => unknown = () => undefined;

  static async start(): Promise<SourceServers> {
    const servers = new SourceServers();
    const { origin, close } = await startLoopbackServer(
      (request, response) => void servers.#respond(request, response),
    );
    servers.url = origin;
    servers.#closeServer = close;
    return servers;
  }

  /** Returns the work tree of the repository `<url>/<name>`, and creates it if necessary. */
  getRepository(name: string): string {
    const directory = join(this.#directory, name);
    mkdirSync(directory, { recursive: true });
    if (!existsSync(join(directory, ".git"))) {
      runGit(directory, "init");
      runGit(directory, "config", "receive.denyCurrentBranch", "ignore");
    }
    return directory;
  }

  /** Commits `files` to the repository `name`, and creates or moves `tag`. Returns the commit. */
  commit(name: string, files: Files, tag?: string): string {
    const directory = this.getRepository(name);
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(directory, path)), { recursive: true });
      writeFileSync(join(directory, path), toText(content));
    }
    runGit(directory, "add", "--all");
    runGit(directory, "commit", "--message=Change");
    if (tag) runGit(directory, "tag", "--force", "--message=Release", tag);
    return runGit(directory, "rev-parse", "HEAD").trim();
  }

  /** Adds or replaces a version of a package. */
  publish(packageJson: { name: string; version: string; [key: string]: unknown }, files: Files): void {
    const tarball = createTarball({ "package.json": packageJson, ...files });
    const path = `/tarballs/${hash("sha1", tarball)}.tgz`;
    this.#tarballs.set(path, tarball);
    const dist = { tarball: this.url + path, integrity: `sha512-${hash("sha512", tarball, "base64")}` };
    this.#packages.getOrInsert(packageJson.name, {})[packageJson.version] = { ...packageJson, dist };
  }

  close(): void {
    this.#closeServer();
    rmSync(this.#directory, { recursive: true, force: true, maxRetries: 5 });
  }

  async #respond(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    this.requestCount++;
    await this.beforeResponse();
    const { pathname, search } = new URL(request.url ?? "", this.url);
    if (/\/(info\/refs|git-(upload|receive)-pack)$/.test(pathname))
      return this.#runGitBackend(request, response, pathname, search);
    const name = decodeURIComponent(pathname.slice(1));
    const versions = this.#packages.get(name);
    const metadata =
      versions && JSON.stringify({ name, versions, "dist-tags": { latest: Object.keys(versions).at(-1) } });
    const body = metadata ?? this.#tarballs.get(pathname);
    return response.writeHead(body ? 200 : 404).end(body);
  }

  async #runGitBackend(
    request: IncomingMessage,
    response: ServerResponse,
    path: string,
    search: string,
  ): Promise<void> {
    const { "content-type": type, "content-encoding": encoding, "git-protocol": protocol } = request.headers;
    const backend = spawn("git", ["http-backend"], {
      stdio: ["pipe", "pipe", "ignore"],
      env: {
        ...process.env,
        GIT_PROJECT_ROOT: this.#directory,
        GIT_HTTP_EXPORT_ALL: "1",
        // Allows a push.
        REMOTE_USER: "test",
        GIT_PROTOCOL: String(protocol ?? ""),
        PATH_INFO: path,
        QUERY_STRING: search.slice(1),
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: type,
        HTTP_CONTENT_ENCODING: encoding,
      },
    });
    request.pipe(backend.stdin).on("error", () => undefined);
    const output = await buffer(backend.stdout);
    const headerEnd = output.indexOf("\r\n\r\n");
    const headers = output.subarray(0, headerEnd).toString();
    const contentType = /^Content-Type: (.*)/m.exec(headers)?.[1] ?? "text/plain";
    response.writeHead(Number(/^Status: (\d+)/m.exec(headers)?.[1] ?? 200), { "content-type": contentType });
    response.end(output.subarray(headerEnd + 4));
  }
}
