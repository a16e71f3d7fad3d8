import { isRecord, type McpCallError, type ToolResult } from "@cratis/pi";

/** The `failureKind` values after which the model's files are unchanged, or Screenplay itself refuses further writes. */
const knownOutcomeKinds = new Set(
  `ApplyRolledBack DiskDrift FormattingConsentRequired IdentityStateDrift InvalidArguments InvalidJson InvalidRequest
   LimitExceeded NotesRevisionDrift PendingOperation ProposalRejected RecoveryRequired ReleaseBaselineRevisionDrift
   RepairEvidenceDrift RepairEvidenceWriteConflict RootChangeRefused StaleReleaseBaseline StaleRevision UnknownMethod
   UnknownProposal UnknownRepair UnsupportedRepair`.split(/\s+/),
);

/** The JSON-RPC codes for an invalid request, method and parameters. */
const invalidRequestCodes = [-32600, -32601, -32602];

const getMember = (value: unknown, key: string): unknown => (isRecord(value) ? value[key] : undefined);

export const getResultMember = ({ details }: ToolResult, key: string): unknown =>
  getMember(getMember(details, "structuredContent"), key);

/**
 * By Screenplay's contract, `RequestFailed` and an unfamiliar `failureKind` do not show that an `apply` wrote nothing.
 * Without an open workspace there is no proposal to apply, and a rollback that has started fails as `RecoveryRequired`.
 */
export function isUnknownOutcomeResult(result: ToolResult, tool: string, hasWorkspace: boolean): boolean {
  const failureKind = getResultMember(result, "failureKind");
  if (!result.isError || typeof failureKind !== "string") return false;
  if (failureKind === "RequestFailed" && (tool !== "apply" || !hasWorkspace)) return false;
  return !knownOutcomeKinds.has(failureKind) && getResultMember(result, "status") !== "RolledBack";
}

export const isUnknownOutcomeError = ({ code = 0, data }: McpCallError): boolean =>
  !invalidRequestCodes.includes(code) && !knownOutcomeKinds.has(String(getMember(data, "failureKind")));
