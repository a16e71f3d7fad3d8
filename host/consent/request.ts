/** A repository's request for the user's consent. */
export interface ConsentRequest {
  /** The request's key in the consent store. */
  key: string;
  /** The effects of granting the request, one line each, for the prompt. */
  effects: string[];
  /** Consent expires when this changes: what can run in a directory, one file, or a setting's value. */
  subject: DirectorySubject | { file: string } | { value: string };
}

interface DirectorySubject {
  directory: string;
  /** Whether it is in the store, where it never changes and its path identifies its revision. */
  isPinned?: boolean;
  /** Whether the Markdown file `name`, relative to `directory`, loads without consent and so may change. */
  isPassiveMarkdown(name: string): boolean;
  /** Whether another tool keeps its own state in the file, and the host runs nothing from it. */
  isLocalState?(name: string): boolean;
  /** Whether the file `name` can declare something that runs, and so ends consent even if it is new and ignored. */
  isDeclaration?(name: string): boolean;
}

export const getFileConsentKey = (path: string): string => `file ${path}`;
