import { delimiter } from "node:path";
import { fileURLToPath } from "node:url";

export const resolveRepositoryPath = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** A path under the node_modules of the other people's extensions and servers that tests run against. */
export const resolvePeerPath = (path: string): string =>
  resolveRepositoryPath(`test/installs/peers/node_modules/${path}`);

/** These save a tenth of the CPU time of Pi's start, which is most of the suite's. The benchmark omits them. */
const gcFlags = process.env.VITEST ? ["--single-threaded-gc", "--min-semi-space-size=16"] : [];

function createPiVersion(name: string, install: string, piPackage: string, cli: string) {
  const installed = (path: string) => resolveRepositoryPath(`test/installs/${install}/node_modules/${path}`);
  return {
    name,
    sdk: installed(`${piPackage}/dist/index.js`),
    /** Options for a `TestProject` that runs on this Pi version. */
    options: {
      pi: [process.execPath, ...gcFlags, installed(`${piPackage}/${cli}`)],
      env: { PATH: installed(".bin") + delimiter + process.env.PATH },
    },
  };
}

export const pi0 = createPiVersion("Pi 0.73", "pi-0", "@mariozechner/pi-coding-agent", "dist/cli.js");
export const pi1 = createPiVersion("Pi 1.x", "pi-1", "@earendil-works/pi-coding-agent", "dist/bundle/cli.js");
export const piVersions = [pi0, pi1];
export type PiVersion = typeof pi0;
