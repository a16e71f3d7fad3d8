import type { ConsentGrant } from "../../consent/store.ts";
import type { PlannedCapability } from "../../plan/plan.ts";
import { DirectoryWatch } from "../../runtime/directory-watch.ts";
import type { Runtime } from "../../runtime/runtime.ts";

/** A plugin with fewer files is checked in full in about a millisecond. */
const minFilesToWatch = 50;

/** The last successful check of a plugin. Without `watch`, each run needs a full check. */
interface Verification {
  grant: ConsentGrant | undefined;
  watch?: DirectoryWatch;
}

const verificationsByRuntime = new WeakMap<Runtime, Map<string, Verification>>();

const getVerifications = (runtime: Runtime): Map<string, Verification> =>
  verificationsByRuntime.getOrInsertComputed(runtime, () => {
    const verifications = new Map<string, Verification>();
    runtime.afterClose(() => {
      for (const { watch } of verifications.values()) watch?.close();
    });
    return verifications;
  });

/** Throws if the hook's consent has ended. A large plugin's files are checked again only after a change. */
export async function assertHookConsent(planned: PlannedCapability, runtime: Runtime): Promise<void> {
  if (!planned.consent) return;
  const { key, subject } = planned.consent;
  const verifications = getVerifications(runtime);
  const previous = verifications.get(key);
  const isUnchanged = (await previous?.watch?.hasChanged()) === false;
  // The store returns the same object until its file changes.
  const grant = runtime.workspace.consent.getGrant(key);
  const isSameGrant = previous !== undefined && previous.grant === grant;
  if (isSameGrant && isUnchanged) return;
  if (isSameGrant && !previous.watch) return runtime.modules.assertConsent(planned);

  verifications.get(key)?.watch?.close();
  const isLarge = Object.keys(grant?.hashes ?? {}).length >= minFilesToWatch;
  // The watch starts before the check, so that no change falls between them.
  const watch =
    isLarge && "directory" in subject && !subject.isPinned ? new DirectoryWatch(subject.directory) : undefined;
  verifications.set(key, { grant, watch: watch?.isSupported ? watch : undefined });
  try {
    runtime.modules.assertConsent(planned);
  } catch (error) {
    watch?.close();
    throw error;
  }
}
