import { basename } from "node:path";
import { isDirectory, toComparablePath } from "./files.ts";

const templateNamePattern =
  /(^|[._-])(example|sample|template|tmpl|tpl|schema|dist|defaults?)(\.(env|local|dev|development|test|staging|prod|production))*$/;

/** As in `.env.d.ts`. */
const sourceExtensionPattern = /\.([cm]?[jt]sx?|mdx?)$/;

/** As in `.env.example`. */
export const isEnvironmentTemplate = (path: string): boolean =>
  /env/i.test(basename(path)) && templateNamePattern.test(toComparablePath(basename(path)));

/** A directory named `.env` is a Python virtual environment, and does not count. */
export function isEnvironmentFile(path: string): boolean {
  const name = toComparablePath(basename(path));
  return (
    /^\.env\.|\.env$/.test(name) &&
    !templateNamePattern.test(name) &&
    !sourceExtensionPattern.test(name) &&
    !isDirectory(path)
  );
}

/** An environment file, or direnv's script. */
export const isVariableFile = (path: string): boolean => basename(path) === ".envrc" || isEnvironmentFile(path);
