// The adapter for `--api-key`, which Pi keeps only in memory.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { getPiFlagValue } from "./argv.ts";

interface KeyStore {
  setRuntimeApiKey(provider: string, key: string): unknown;
}

/** Returns the value of `--api-key` if it is the key of `provider`, so that it never reaches another provider. */
export async function getCommandLineApiKey(ctx: ExtensionContext, provider: string): Promise<string | undefined> {
  const key = getPiFlagValue("--api-key");
  return key && key === (await ctx.modelRegistry.getApiKeyForProvider(provider)) ? key : undefined;
}

/** Has the effect of `--api-key`. `process.argv` is a copy, so other processes cannot see `key` there. */
export async function setCommandLineApiKey(ctx: ExtensionContext, provider: string, key: string): Promise<void> {
  // Pi 0.73 has `authStorage`. Pi 1.x has no public member that takes precedence over stored credentials.
  const { authStorage, runtime } = ctx.modelRegistry as unknown as { authStorage?: KeyStore; runtime: KeyStore };
  await (authStorage ?? runtime).setRuntimeApiKey(provider, key);
  process.argv.splice(2, 0, "--api-key", key);
}
