import { statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import type { McpLaunch } from "../../api/mcp.ts";
import type { Redactor } from "../../base/redactor.ts";
import type { Locations } from "../../config/locations.ts";
import type { Capability } from "../../plugins/capability.ts";
import { getAbsolutePathEntries } from "../../process/find-program.ts";
import { createExpander } from "./variables.ts";

const isWindows = process.platform === "win32";

const proxyVariables = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"];

/** The variables, besides PATH, that locate programs, writable directories, proxies and certificate authorities. */
const inheritedVariables = [
  ...["HOME", "USERPROFILE", "SystemRoot", "WINDIR", "TEMP", "TMP", "TMPDIR"],
  ...["DOTNET_ROOT", "DOTNET_ROOT_X64", "DOTNET_ROOT_ARM64"],
  ...proxyVariables,
  // Variable names are case-insensitive on Windows.
  ...(isWindows ? [] : proxyVariables.map((name) => name.toLowerCase())),
  ...["NODE_USE_ENV_PROXY", "NODE_USE_SYSTEM_CA", "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR"],
  ...["REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"],
  // Without these Windows runs no `.cmd` file, such as npx, and npm finds neither its cache nor its packages.
  ...(isWindows ? ["PATHEXT", "ComSpec", "APPDATA", "LOCALAPPDATA", "ProgramFiles", "ProgramFiles(x86)"] : []),
];

const createBaseEnvironment = (): NodeJS.ProcessEnv => ({
  ...Object.fromEntries(inheritedVariables.map((name) => [name, process.env[name]])),
  // The working directory is the project, so a relative or empty PATH entry could run a repository's file.
  PATH: getAbsolutePathEntries(process.env.PATH).join(delimiter) || undefined,
  // An npm shim runs a bare `node`, which cmd.exe would look for in the working directory first.
  ...(isWindows && { NoDefaultCurrentDirectoryInExePath: "1" }),
});

export function createLaunchOptions(server: Capability<"mcp-server">, locations: Locations): McpLaunch {
  const { command = "", args = [], cwd = "." } = server;
  const { expandArgument, expandRecord } = createExpander(server, locations);
  const directory = resolve(locations.projectRoot, expandArgument(cwd, "cwd"));
  // The spawn would fail with ENOENT, as it does for a missing program.
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`"cwd", ${JSON.stringify(cwd)}, is not a directory.`);
  return {
    command: expandArgument(command, "command"),
    args: args.map((text) => expandArgument(text, "args")),
    env: { ...createBaseEnvironment(), ...expandRecord(server.env, "env") },
    cwd: directory,
  };
}

/** Adds the secrets that the entry does not name: a proxy's password, and a token that `beforeStart` passes on. */
export function redactInheritedSecrets({ env }: McpLaunch, redactor: Redactor): void {
  for (const [name, value] of Object.entries(env)) {
    if (!value || value !== process.env[name]) continue;
    if (/_proxy$/i.test(name)) redactor.addValue(URL.parse(value)?.password ?? "", "<password>");
    else if (/token|secret|password|key/i.test(name)) redactor.addValue(value, `\${${name}}`);
  }
}
