export interface GitSource {
  type: "git";
  url: string;
  ref?: string;
  /** The commit that a marketplace requires. It takes precedence over `ref`. */
  commit?: string;
  /** The plugin's subdirectory. */
  path?: string;
}

export interface NpmSource {
  type: "npm";
  name: string;
  /** A version, a range or a distribution tag. */
  version?: string;
  registry?: string;
}

export type RemoteSource = GitSource | NpmSource;

/** Matches the part of a Git URL before the repository's path, and captures the host. */
const authorityPattern =
  /^(?:(?:https?|ssh|git):\/\/(?:[^/@]*@)?(\[[^\]]+\]|[^/:@]+)(?::\d+)?\/|\w[\w.-]*@([^/:@]+):)/i;

function parseGitSource(text: string): GitSource {
  const url = authorityPattern.test(text) || text.includes("://") ? text : `https://${text}`;
  const pathStart = authorityPattern.exec(url)?.[0].length ?? url.length;
  const [, path = "", ref] = /^([^@#]*)(?:[@#](.+))?$/s.exec(url.slice(pathStart)) ?? [];
  return { type: "git", url: url.slice(0, pathStart) + path.replace(/\/$/, ""), ref };
}

/** Parses Pi's syntax for Git and npm sources. Returns `undefined` for anything else, such as a directory. */
export function parseSource(specifier: string): RemoteSource | undefined {
  const text = specifier.trim();
  if (/^(https?|ssh|git):\/\//i.test(text)) return parseGitSource(text);
  if (text.startsWith("git:")) return parseGitSource(text.slice(4).trim());
  if (!text.startsWith("npm:")) return undefined;
  const [, name = "", version] = /^(@?[^@]*)(?:@(.+))?$/s.exec(text.slice(4).trim()) ?? [];
  return { type: "npm", name, version };
}

/** Returns the package's name, or `<host>/<path>` of the repository, which is the same for every protocol and ref. */
export function getSourceIdentity(source: RemoteSource): string {
  if (source.type === "npm") return source.name;
  const [authority = "", urlHost, scpHost] = authorityPattern.exec(source.url) ?? [];
  return `${urlHost ?? scpHost}/${source.url.slice(authority.length).replace(/(\.git)?\/?$/, "")}`;
}

/** Returns the last segment of the source's identity, which is safe as a directory name. */
export const getSourceName = (source: RemoteSource): string =>
  (getSourceIdentity(source).split("/").at(-1) ?? "").replace(/^\W+|[^\w.-]/g, "") || "plugin";

export function formatSource(source: RemoteSource): string {
  const [name, revision] =
    source.type === "git" ? [source.url, source.commit ?? source.ref] : [`npm:${source.name}`, source.version];
  return revision ? `${name}@${revision}` : name;
}

/** Returns why `source` must not be passed to Git, which would read some texts as an option or a program. */
export function findGitSourceError({ url, ref }: GitSource): string | undefined {
  const [authority, urlHost, scpHost] = authorityPattern.exec(url) ?? [];
  if (!authority || authority === url || (urlHost ?? scpHost)?.startsWith("-") || /[\s\p{Cc}]/u.test(url))
    return "It is not the URL of a Git repository. Write it as git:github.com/owner/repository@ref.";
  if (/^[^/]*\/\/[^/@]*:[^/@]*@/.test(url))
    return "Its URL contains a password. Remove it, and use a Git credential helper.";
  if (ref !== undefined && /^[-+]|[\s\p{Cc}~^:?*[\\]/u.test(ref))
    return `"${ref}" is not a valid Git ref. Name a tag, a branch or a commit.`;
  return undefined;
}
