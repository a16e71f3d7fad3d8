import {
  auth,
  computeScopeUnion,
  discoverOAuthServerInfo,
  IssuerMismatchError,
  type OAuthClientInformationMixed,
  type OAuthClientProvider,
  type OAuthServerInfo,
} from "@modelcontextprotocol/client";
import { raceWithSignal, withTimeout } from "../../../base/timeout.ts";
import { LoginRequiredError } from "../channel.ts";
import { Connection } from "../connection.ts";
import type { Endpoint } from "../endpoint.ts";
import { createHttpChannel } from "../http-channel.ts";
import { isSecureUrl } from "../secure-url.ts";
import { convertTokens, fetchWithTimeout } from "./authorization.ts";
import { CredentialStore } from "./credential-store.ts";
import { listenForRedirect, type RedirectListener } from "./redirect-listener.ts";

const probeTimeoutMs = 15_000;
const redirectTimeoutMs = 300_000;

/**
 * Shows `authorizationUrl` to the user. May pass a pasted redirect URL to `acceptRedirect` until `signal` aborts. A
 * rejection cancels the login.
 */
export type PresentLogin = (
  authorizationUrl: URL,
  acceptRedirect: RedirectListener["acceptRedirect"],
  signal: AbortSignal,
) => Promise<void>;

/** Connects without a token, so that the server's challenge, with its scopes and metadata URL, is stored. */
async function requestChallenge(endpoint: Endpoint): Promise<void> {
  const connection = new Connection(createHttpChannel(endpoint, { isAnonymous: true }), { timeoutMs: probeTimeoutMs });
  try {
    await withTimeout("the connection", probeTimeoutMs, async (signal) => {
      await connection.open(signal, probeTimeoutMs);
      await connection.listTools(signal);
    });
  } catch (error) {
    if (!(error instanceof LoginRequiredError)) throw error;
  } finally {
    await connection.close();
  }
}

/**
 * Under the 2025-03-26 revision a server has no resource metadata, and serves the metadata of an issuer that may have a
 * path. Only in that case, and within the server's origin, may the issuer differ from the metadata's location.
 */
function discoverIssuer({ url }: Endpoint, resourceMetadataUrl: URL | undefined): Promise<OAuthServerInfo> {
  const options = { resourceMetadataUrl, fetchFn: fetchWithTimeout };
  return discoverOAuthServerInfo(url, options).catch(async (error: unknown) => {
    if (!(error instanceof IssuerMismatchError)) throw error;
    const discovery = await discoverOAuthServerInfo(url, { ...options, skipIssuerMetadataValidation: true });
    const issuerOrigin = URL.parse(discovery.authorizationServerMetadata?.issuer ?? "")?.origin;
    if (discovery.resourceMetadata || issuerOrigin !== url.origin) throw error;
    return discovery;
  });
}

/** Keeps the state of one login in memory, so that a failed login leaves the stored grant unchanged. */
function createProvider(
  endpoint: Endpoint,
  discovery: OAuthServerInfo,
  { redirectUrl, state }: RedirectListener,
  redirectToAuthorization: (url: URL) => void,
): OAuthClientProvider {
  const { clientId, clientSecret, clientMetadataUrl } = endpoint.oauth;
  const store = new CredentialStore(endpoint);
  const previousGrant = store.readCredentials().grant;
  // The library refuses to send a configured client's secret to an issuer other than this one.
  const issuer = previousGrant?.client.client_id === clientId ? previousGrant?.issuer : undefined;
  const configuredClient = clientId ? { client_id: clientId, client_secret: clientSecret, issuer } : undefined;
  let registeredClient: OAuthClientInformationMixed | undefined;
  let resource: string | undefined;
  let requestedScope: string | undefined;
  let codeVerifier = "";
  return {
    redirectUrl,
    clientMetadataUrl,
    clientMetadata: {
      client_name: "Cratis for Pi",
      redirect_uris: [redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    },
    sdkLogger: {},
    state: () => state,
    clientInformation: () => configuredClient ?? registeredClient,
    saveClientInformation: configuredClient
      ? undefined
      : (client) => {
          registeredClient = client;
        },
    discoveryState: () => discovery,
    saveResourceUrl(url) {
      resource = url;
    },
    codeVerifier: () => codeVerifier,
    saveCodeVerifier(verifier) {
      codeVerifier = verifier;
    },
    redirectToAuthorization(url) {
      requestedScope = url.searchParams.get("scope") ?? undefined;
      redirectToAuthorization(url);
    },
    tokens: () => undefined,
    saveTokens: (tokens) =>
      store.updateCredentials(() => ({
        grant: {
          ...convertTokens(tokens),
          scope: tokens.scope ?? requestedScope,
          resource,
          issuer: discovery.authorizationServerMetadata?.issuer ?? discovery.authorizationServerUrl,
          metadata: discovery.authorizationServerMetadata,
          client: registeredClient ?? { client_id: clientId ?? "" },
        },
      })),
  };
}

async function waitForRedirect(
  url: URL,
  listener: RedirectListener,
  presentLogin: PresentLogin,
  signal: AbortSignal,
): Promise<URLSearchParams> {
  if (!isSecureUrl(url)) throw new Error("the authorization endpoint is not an HTTPS URL");
  const controller = new AbortController();
  const presentation = presentLogin(url, listener.acceptRedirect, controller.signal).then(() => listener.parameters);
  const redirect = raceWithSignal(Promise.race([listener.parameters, presentation]), signal);
  try {
    return await withTimeout("the login", redirectTimeoutMs, () => redirect);
  } finally {
    controller.abort();
  }
}

/** Runs the authorization code flow with PKCE, and stores the grant. */
export async function logIn(endpoint: Endpoint, presentLogin: PresentLogin, signal: AbortSignal): Promise<void> {
  if (!isSecureUrl(endpoint.url)) throw new Error('a token is not sent over plain HTTP. Use an HTTPS "url"');
  await requestChallenge(endpoint);
  const { grant, requiredScope, resourceMetadataUrl } = new CredentialStore(endpoint).readCredentials();
  const options = {
    serverUrl: endpoint.url,
    scope: computeScopeUnion(endpoint.oauth.scope, grant?.scope, requiredScope),
    resourceMetadataUrl: resourceMetadataUrl ? new URL(resourceMetadataUrl) : undefined,
    fetchFn: fetchWithTimeout,
  };
  const discovery = await discoverIssuer(endpoint, options.resourceMetadataUrl);
  using listener = await listenForRedirect(endpoint.oauth.callbackPort);
  const authorizationUrl = Promise.withResolvers<URL>();
  const provider = createProvider(endpoint, discovery, listener, authorizationUrl.resolve);
  await auth(provider, options);
  const parameters = await waitForRedirect(await authorizationUrl.promise, listener, presentLogin, signal);
  const authorizationCode = parameters.get("code");
  if (!authorizationCode)
    throw new Error(`the authorization server answered ${JSON.stringify(parameters.get("error") ?? "without a code")}`);
  await auth(provider, { ...options, authorizationCode, iss: parameters.get("iss") ?? undefined });
}
