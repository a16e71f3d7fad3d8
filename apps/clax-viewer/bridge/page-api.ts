import { currentContract } from "../../../capabilities/clax/protocol/contract.ts";
import type { Identity } from "../shared/viewer-messages.ts";
import { createDatabase } from "./database.ts";
import { HostError, requestFromViewer } from "./messaging.ts";
import { createUser } from "./user.ts";

interface Capability {
  readonly available: Promise<boolean>;
  readonly version: string | null;
  onAvailable: () => () => void;
}

/** They exist on `window.clax`, so that a page can test `available` without a TypeError. */
const unservedCapabilities =
  "permissions artifact downloads comments assets room sample net shell notify share file camera location home";

function createCapability(members: object, checkAvailability: () => Promise<boolean>): Capability {
  let available: Promise<boolean> | undefined;
  let version: string | null = null;
  const getAvailability = (): Promise<boolean> =>
    (available ??= checkAvailability()
      .catch(() => false)
      .then((isAvailable) => {
        if (isAvailable) version = "1.0";
        return isAvailable;
      }));
  return Object.defineProperties(members as Capability, {
    available: { get: getAvailability },
    version: { get: () => version },
    // Only a capability that needs approval changes its availability, and none of those is served.
    onAvailable: { value: () => () => undefined },
  });
}

/** The capability and each of its members is a function that rejects. */
function createUnservedCapability(name: string): Capability {
  const rejectCall = (): Promise<never> =>
    Promise.reject(new HostError({ code: "not_granted", message: `The embedded Clax server does not serve ${name}.` }));
  return new Proxy(
    createCapability(
      () => rejectCall(),
      async () => false,
    ),
    // With a `then` member, `await` would treat the capability as a promise.
    {
      get: (target, key) =>
        key in target || key === "then" || typeof key === "symbol" ? Reflect.get(target, key) : rejectCall,
    },
  );
}

/** Installs `window.clax`, and under the legacy contract also `window.claude`. */
export function installPageApi(contract: string | undefined): void {
  let identity: Promise<Identity> | undefined;
  const getIdentity = (): Promise<Identity> => (identity ??= requestFromViewer({ operation: "identify" }));
  const capabilities = new Map<string, Capability>([
    ["db", createCapability(createDatabase(), async () => (await getIdentity()).hasDocuments)],
    ["user", createCapability(createUser(getIdentity), async () => Boolean(await getIdentity()))],
    ...unservedCapabilities.split(" ").map((name) => [name, createUnservedCapability(name)] as const),
  ]);
  const assetUrl = (id: string): string => `/_clax/blob/${encodeURIComponent(id)}`;
  // Configurable, so that a page's own top-level `clax` hides it instead of throwing.
  Object.defineProperty(window, "clax", {
    value: { ...Object.fromEntries(capabilities), assetUrl },
    configurable: true,
  });
  if (contract === currentContract) return;

  async function use(name: string): Promise<Capability | null> {
    const capability = capabilities.get(name);
    return capability && (await capability.available) ? capability : null;
  }
  Object.assign(window, { claude: { use, assetUrl } });
}
