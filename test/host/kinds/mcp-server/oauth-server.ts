import { hash, randomUUID } from "node:crypto";
import { getRequestListener } from "@hono/node-server";
import { resolvePeerPath } from "../../../support/project.ts";
import { createStatelessServer } from "./stateless-server.mjs";
import { startHttpServer } from "./support.ts";

/** Starts the stateless server behind its own authorization server. The tool `order` requires the scope "write". */
export async function startOAuthServer() {
  const { createMcpHandler } = await import(resolvePeerPath("@modelcontextprotocol/server/dist/index.mjs"));
  const mcpHandler = createMcpHandler(createStatelessServer, { legacy: "reject" });
  const state = { accessTokens: new Map(), refreshTokens: new Map(), refreshCount: 0, isTokenEndpointDown: false };
  const authorizations = new Map();

  function issueTokens(scope) {
    const tokens = {
      access_token: randomUUID(),
      refresh_token: randomUUID(),
      token_type: "Bearer",
      expires_in: 3600,
      scope,
    };
    state.accessTokens.set(tokens.access_token, scope);
    state.refreshTokens.set(tokens.refresh_token, scope);
    return Response.json(tokens);
  }

  const routes = {
    "/.well-known/oauth-protected-resource/mcp": () =>
      Response.json({ resource: `${origin}/mcp`, authorization_servers: [origin] }),
    "/.well-known/oauth-authorization-server": () =>
      Response.json({
        issuer: origin,
        authorization_endpoint: `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        registration_endpoint: `${origin}/register`,
        response_types_supported: ["code"],
        code_challenge_methods_supported: ["S256"],
      }),
    "/register": async (request) => Response.json({ ...(await request.json()), client_id: "registered" }),
    "/authorize"(request) {
      const query = new URL(request.url).searchParams;
      const code = randomUUID();
      authorizations.set(code, query);
      return Response.redirect(
        `${query.get("redirect_uri")}?${new URLSearchParams({ code, state: query.get("state") })}`,
      );
    },
    async "/token"(request) {
      if (state.isTokenEndpointDown) return new Response("Unavailable", { status: 503 });
      const form = new URLSearchParams(await request.text());
      const query = authorizations.get(form.get("code"));
      if (query?.get("code_challenge") === hash("sha256", form.get("code_verifier") ?? "", "base64url"))
        return issueTokens(query.get("scope"));
      const scope = state.refreshTokens.get(form.get("refresh_token"));
      state.refreshCount++;
      return state.refreshTokens.delete(form.get("refresh_token"))
        ? issueTokens(scope)
        : Response.json({ error: "invalid_grant" }, { status: 400 });
    },
    "/mcp"(request) {
      const reject = (status, challenge) =>
        new Response(null, { status, headers: { "www-authenticate": `Bearer ${challenge}` } });
      const scope = state.accessTokens.get(request.headers.get("authorization")?.replace("Bearer ", ""));
      if (!scope) return reject(401, 'scope="read"');
      if (request.headers.get("mcp-name") === "order" && !scope.includes("write"))
        return reject(403, 'error="insufficient_scope", scope="write"');
      return mcpHandler.fetch(request);
    },
  };
  const handleRequest = (request) =>
    routes[new URL(request.url).pathname]?.(request) ?? new Response(null, { status: 404 });
  const origin = await startHttpServer(getRequestListener(handleRequest, { overrideGlobalObjects: false }));
  return Object.assign(state, { url: `${origin}/mcp` });
}
