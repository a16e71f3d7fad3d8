import { type BaseContext, findWorktreeCounterpart, isInside, pathMatcher, realPath, relativePath } from "@cratis/pi";

const matchers = new WeakMap<string[], (path: string) => boolean>();

/** Whether the guard's `allowPaths` matches the real path of `path`, so that a link cannot extend the exemption. */
export function isAllowedPath(path: string, { options, projectRoot }: BaseContext): boolean {
  const globs = options.allowPaths as string[] | undefined;
  if (!globs?.length) return false;
  const matches = matchers.getOrInsertComputed(globs, () => pathMatcher(globs, { ignoreCase: true }));
  const file = realPath(path);
  const roots = [projectRoot, findWorktreeCounterpart(projectRoot, file)];
  return roots.some((root) => root && isInside(root, file) && matches(relativePath(root, file)));
}
