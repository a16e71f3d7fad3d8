import {
  computeScopeUnion,
  extractWWWAuthenticateParams,
  type FetchLike,
  OAuthError,
  type OAuthTokens,
  refreshAuthorization,
} from "@modelcontextprotocol/client";
import { cliCommand } from "../../../base/package-root.ts";
import { LoginRequiredError } from "../channel.ts";
import type { Endpoint } from "../endpoint.ts";
import { CredentialStore, type Grant } from "./credential-store.ts";

const requestTimeoutMs = 15_000;
const expiryMarginMs = 10_000;
const revocationCodes = ["invalid_grant", "invalid_client", "unauthorized_client"];

/** Sends a request to an authorization server, without the entry's headers. */
export const fetchWithTimeout: FetchLike = (url, init) =>
  fetch(url, { ...init, signal: AbortSignal.timeout(requestTimeoutMs) });

export const convertTokens = (tokens: OAuthTokens): Pick<Grant, "accessToken" | "refreshToken" | "expiresAt"> => ({
  accessToken: tokens.access_token,
  refreshToken: tokens.refresh_token,
  expiresAt: tokens.expires_in ? Date.now() + tokens.expires_in * 1000 : undefined,
});

/** Returns undefined if the authorization server has revoked the grant. Any other failure keeps it. */
async function refreshGrant(grant: Grant, refreshToken: string, { oauth }: Endpoint): Promise<Grant | undefined> {
  const { issuer, metadata, client, resource } = grant;
  const isConfiguredClient = client.client_id === oauth.clientId;
  try {
    const tokens = await refreshAuthorization(issuer, {
      metadata,
      clientInformation: isConfiguredClient ? { ...client, client_secret: oauth.clientSecret } : client,
      refreshToken,
      resource,
      fetchFn: fetchWithTimeout,
    });
    return { ...grant, ...convertTokens(tokens), scope: tokens.scope ?? grant.scope };
  } catch (error) {
    if (error instanceof OAuthError && revocationCodes.includes(error.code)) return undefined;
    throw new Error("the access token could not be refreshed", { cause: error });
  }
}

/**
 * Returns a `fetch` that sends the stored access token and refreshes it. It never starts a login: it stores what the
 * server requires and throws `LoginRequiredError`. The library's transports pass it only URLs of the server's origin.
 */
export function createAuthorizedFetch(endpoint: Endpoint, { isAnonymous = false } = {}): FetchLike {
  const store = new CredentialStore(endpoint);
  const readGrant = (): Grant | undefined => (isAnonymous ? undefined : store.readCredentials().grant);

  async function renewGrant({ accessToken }: Grant): Promise<Grant | undefined> {
    // Another request or process may have refreshed the token while this one waited for the lock.
    await store.updateCredentials(async ({ grant, requiredScope }) => {
      if (!grant?.refreshToken || grant.accessToken !== accessToken) return {};
      const refreshed = await refreshGrant(grant, grant.refreshToken, endpoint);
      // The next login must request the scopes of a revoked grant again.
      return {
        grant: refreshed,
        requiredScope: refreshed ? requiredScope : computeScopeUnion(requiredScope, grant.scope),
      };
    });
    return readGrant();
  }

  async function assertAuthorized(response: Response): Promise<void> {
    const { scope, resourceMetadataUrl, error } = extractWWWAuthenticateParams(response);
    const needsScope = response.status === 403 && error === "insufficient_scope";
    if (response.status !== 401 && !needsScope) return;
    await response.body?.cancel();
    await store.updateCredentials((current) => ({
      requiredScope: computeScopeUnion(current.requiredScope, scope),
      resourceMetadataUrl: resourceMetadataUrl?.href ?? current.resourceMetadataUrl,
    }));
    const cause = needsScope ? `the login lacks a required scope (${scope ?? "not named"})` : "it requires a login";
    const command = `mcp login ${endpoint.serverId}`;
    throw new LoginRequiredError(
      `${cause}. The user must run /cratis ${command}, or in a shell: ${cliCommand(command)}`,
    );
  }

  return async (url, init) => {
    function sendRequest(grant: Grant | undefined): Promise<Response> {
      const headers = new Headers(init?.headers);
      if (grant) headers.set("Authorization", `Bearer ${grant.accessToken}`);
      return fetch(url, { ...init, headers });
    }
    const storedGrant = readGrant();
    const isExpired = storedGrant?.refreshToken && (storedGrant.expiresAt ?? Infinity) < Date.now() + expiryMarginMs;
    const grant = isExpired ? await renewGrant(storedGrant) : storedGrant;
    let response = await sendRequest(grant);
    if (response.status === 401 && grant?.refreshToken && !isExpired) {
      await response.body?.cancel();
      response = await sendRequest(await renewGrant(grant));
    }
    if (!response.ok) await assertAuthorized(response);
    return response;
  };
}
