import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

/** What a session was started with. A child session in this process has its own, in place of the process's. */
export interface Invocation {
  args: string[];
  env: NodeJS.ProcessEnv;
  writeError(message: string): void;
}

const childInvocations = new WeakMap<object, Invocation>();

export function setInvocation(sessionManager: ExtensionContext["sessionManager"], invocation: Invocation): void {
  childInvocations.set(sessionManager, invocation);
}

export const getInvocation = ({ sessionManager }: Partial<ExtensionContext>): Invocation =>
  (sessionManager && childInvocations.get(sessionManager)) ?? {
    args: process.argv.slice(2),
    env: process.env,
    writeError: (message) => console.error(message),
  };
