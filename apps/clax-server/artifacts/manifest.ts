import { isDeepStrictEqual } from "node:util";
import * as v from "valibot";
import { currentContract, legacyContract } from "../../../capabilities/clax/protocol/contract.ts";
import { quoteText } from "../../../capabilities/clax/protocol/text.ts";
import type { JsonObject } from "../../../capabilities/clax/protocol/wire.ts";
import { parseRules } from "../documents/rules.ts";
import { throwHttpError } from "../http/errors.ts";
import { dataObjectSchema, jsonTextSchema, parseInput } from "../schemas.ts";
import { createStoredFile, type StoredFile } from "../storage/blobs.ts";
import type { FileChanges } from "./files.ts";
import type { Publication } from "./publication.ts";

export const manifestPath = "clax.json";

const supportedContracts = [currentContract, legacyContract];
const servedCapabilities = ["db", "user"];
const servedCapabilityVersion = "1.0";
const contractSchema = v.optional(
  v.pipe(v.string(), v.regex(/^(clax|claude)@\d+\.\d+$/, "Expected clax@<major>.<minor>")),
);
const manifestSchema = v.pipe(
  jsonTextSchema,
  v.strictObject({ contract: contractSchema, capabilities: v.optional(dataObjectSchema, {}) }),
);

export function readManifest(file: StoredFile): { contract?: string; capabilities: JsonObject } {
  return parseInput(manifestSchema, new TextDecoder().decode(file.bytes), "invalid_manifest", manifestPath);
}

function checkContract(contract: string | undefined): void {
  if (
    !parseInput(contractSchema, contract, "invalid_manifest", "contract") ||
    supportedContracts.includes(contract ?? "")
  )
    return;
  throwHttpError(
    400,
    "contract_unsupported",
    `contract ${contract} is not served. Use ${supportedContracts.join(" or ")}.`,
  );
}

/** The manifest takes precedence over `capabilities`, so a difference is reported. */
export function getManifestWarnings(
  manifest: StoredFile | null | undefined,
  capabilities?: JsonObject | null,
): string[] {
  const isIgnored = manifest && capabilities && !isDeepStrictEqual(readManifest(manifest).capabilities, capabilities);
  return isIgnored ? [`capabilities was ignored, because it differs from the ${manifestPath} in files.`] : [];
}

export function getCapabilityWarnings(capabilities: JsonObject): string[] {
  const names = Object.keys(capabilities).filter((name) => !servedCapabilities.includes(name));
  if (names.length === 0) return [];
  return [
    `The page declares ${names
      .slice(0, 10)
      .map((name) => quoteText(name.slice(0, 40)))
      .join(
        ", ",
      )}, which the embedded server does not serve, so the page must work without it. Only ${servedCapabilities.join(" and ")} are served.`,
  ];
}

function checkCapabilityVersions(capabilities: JsonObject): void {
  for (const name of servedCapabilities) {
    const { version = servedCapabilityVersion } = (capabilities[name] ?? {}) as JsonObject;
    if (version !== servedCapabilityVersion)
      throwHttpError(
        400,
        "contract_unsupported",
        `capabilities.${name}.version is not served. Use "${servedCapabilityVersion}", or omit it.`,
      );
  }
}

export function checkCapabilities(capabilities: JsonObject, manifest?: StoredFile | null): JsonObject {
  parseRules(parseInput(dataObjectSchema, capabilities, "invalid_capabilities", "capabilities"));
  checkCapabilityVersions(capabilities);
  if (manifest && !isDeepStrictEqual(readManifest(manifest).capabilities, capabilities)) {
    throwHttpError(
      400,
      "manifest_mismatch",
      `The capabilities field differs from the capabilities in ${manifestPath}. Specify only one of them.`,
    );
  }
  return capabilities;
}

/**
 * Returns the capabilities to store, or undefined to retain the current ones. Adds a manifest to `changes` if
 * `publication` has capabilities or a contract without one.
 */
export function resolveCapabilities(
  changes: FileChanges,
  publication: Pick<Publication, "capabilities" | "contract">,
  currentCapabilities: JsonObject = {},
  previousManifest?: StoredFile,
): JsonObject | undefined {
  const manifest = changes.get(manifestPath);
  const declared = manifest ? readManifest(manifest) : undefined;
  const requestedContract = publication.contract ?? declared?.contract;
  checkContract(requestedContract);
  if (declared?.contract && declared.contract !== requestedContract)
    throwHttpError(400, "manifest_mismatch", `The contract field differs from the contract in ${manifestPath}.`);
  if (declared) return checkCapabilities(declared.capabilities);
  if (!publication.capabilities && !requestedContract) return manifest === null ? {} : undefined;
  const contract = requestedContract ?? (previousManifest && readManifest(previousManifest).contract);
  const capabilities = checkCapabilities(publication.capabilities ?? (manifest === null ? {} : currentCapabilities));
  const text = `${JSON.stringify({ contract, capabilities }, null, 2)}\n`;
  changes.set(manifestPath, createStoredFile(Buffer.from(text), "application/json"));
  return capabilities;
}
