import { basename, join } from "node:path";
import { type BaseContext, realPath } from "@cratis/pi";
import { isAllowedPath } from "../allowed-paths.ts";
import { isEnvironmentFile } from "../environment-files.ts";
import { containsPath, getStats, isDirectory, readSmallFile, toComparablePath } from "../files.ts";
import type { Violation } from "../guard.ts";

/** Each pattern is tested against the result of `toComparablePath`. */
const secretFiles: [kind: string, path: RegExp][] = [
  ["a kubeconfig", /\/\.kube\/config$|[/._-]kubeconfig([_-][\w-]{1,60})?(\.(ya?ml|json|conf))?$/],
  ["a key or certificate file", /\.(pem|key|p12|pfx)$/],
  ["an environment file", /\/\.envrc$/],
  ["a private SSH key", /\/(id_(rsa|dsa|ecdsa|ed25519)[\w-]{0,60}|ssh_host_\w{1,20}_key|\.ssh\/id_[^./]+)$/],
  ["a token file", /(?<!design)[/._-]token(\.(txt|json))?$|\/\.tokens$/],
  ["a token file", /[/._-](access|api|auth|oauth|refresh)[._-]?tokens?(\.(txt|json|ya?ml))?$/],
  ["a credentials file", /\/([._]netrc|\.npmrc|\.pgpass|\.git-credentials)$/],
  ["a credentials file", /\/(\.aws\/credentials|\.docker\/config\.json|\.pi\/agent\/(mcp-)?auth\.json)$/],
  ["a credentials file", /\/(gh|github cli)\/hosts\.yml$|\/usersecrets\/[^/]+\/secrets\.json$/],
  ["a Terraform state file", /\.tfstate(\.backup)?$/],
  ["a process's environment", /\/proc\/[^/]+\/(task\/[^/]+\/)?environ$/],
  ["a mounted secret", /^(\w:)?(\/var)?\/(run|mnt|etc|vault)\/secrets(-store)?\//],
];

const npmCredentialPattern = /(_auth(Token)?|_password|\bkey)[ \t]*=[ \t]*(?!["']?\$\{)\S|:\/\/[^\s/]{1,512}@/i;
const publicPemLabelPattern = /CERTIFICATE|PUBLIC KEY/;

/** Pi's credentials, and the OAuth tokens of MCP servers. Each is a file or a directory. */
export const getCredentialStores = ({ agentDir }: BaseContext): string[] =>
  ["auth.json", "mcp-auth.json", "cratis/mcp-auth"].map((name) => join(agentDir, name));

const resolveCredentialStores = (context: BaseContext): string[] =>
  getCredentialStores(context).flatMap((store) => [store, realPath(store)]);

/** Whether `path` is of a type that often has no secret, and its content has none. */
function hasOnlyPublicContent(path: string): boolean {
  if (/\.npmrc$/i.test(path)) return !getStats(path) || !npmCredentialPattern.test(readSmallFile(path) ?? "_auth=?");
  const labels = /\.(pem|key)$/i.test(path) ? readSmallFile(path)?.match(/-----BEGIN [A-Z\d ]+/g) : undefined;
  return labels?.every((label) => publicPemLabelPattern.test(label)) ?? false;
}

function classifySecretFile(path: string, context: BaseContext): string | undefined {
  if (isEnvironmentFile(path)) return "an environment file";
  if (context.state(resolveCredentialStores).some((store) => containsPath(store, path))) return "a credential store";
  const comparablePath = toComparablePath(path);
  const [kind] = secretFiles.find(([, pattern]) => pattern.test(comparablePath)) ?? [];
  return kind && !isDirectory(path) && !hasOnlyPublicContent(path) ? kind : undefined;
}

/** Rejects reading `path` if it, or its real path, is a secret file. */
export function checkRead(path: string, context: BaseContext): Violation | undefined {
  const kind = classifySecretFile(path, context) ?? classifySecretFile(realPath(path), context);
  if (!kind || isAllowedPath(path, context)) return undefined;
  return {
    cause: `${basename(path)} is ${kind}. What you read goes to the model's provider and stays in the session.`,
    remedy:
      "Read a template such as .env.example, test for a name with `grep -q`, load it with `source`, or ask the user.",
  };
}
