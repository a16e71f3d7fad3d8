import { parse } from "valibot";
import { checkPath } from "../../../capabilities/clax/protocol/document-paths.ts";
import type { Artifact, Doc, Viewer } from "../../../capabilities/clax/protocol/wire.ts";
import { encodePath } from "../shared/encode-path.ts";
import { type DocumentQuery, PageRequest } from "../shared/page-messages.ts";
import type { Identity, PageError, Reply } from "../shared/viewer-messages.ts";
import { ApiError, requestApi } from "../state/api.ts";

/** Settles when the last requested write has. It outlives the frame, so leaving a page does not drop its writes. */
let lastWrite: Promise<unknown> = Promise.resolve();

/**
 * Executes a page API request with the user's credentials, after all earlier writes. The page supplies only a document
 * path within `artifact`.
 */
export async function handlePageRequest(artifact: Artifact, json: string): Promise<Reply> {
  try {
    const request = parse(PageRequest, JSON.parse(json));
    const result = lastWrite.then(() => executeRequest(artifact, request));
    if (!["identify", "get", "query"].includes(request.operation)) lastWrite = result.catch(() => undefined);
    return { value: await result };
  } catch (error) {
    return { failure: toPageError(error) };
  }
}

async function executeRequest(artifact: Artifact, request: PageRequest): Promise<unknown> {
  if (request.operation === "identify") return getIdentity(artifact);
  const documentsUrl = `/api/artifacts/${artifact.id}/docs`;
  if (request.operation === "query")
    return runQuery(documentsUrl, checkPath(request.path, "collection"), request.query);

  const path = checkPath(request.path, "document");
  const url = `${documentsUrl}/${encodePath(path)}`;
  switch (request.operation) {
    case "get":
      return readDocument(url);
    case "set":
    case "update":
      return void (await requestApi(request.operation === "set" ? "PUT" : "PATCH", url, {
        data: request.data,
        lww: true,
      }));
    case "delete":
      return void (await requestApi("DELETE", `${url}?lww=true`));
    case "acquire": {
      const { holder, ttlMs, data } = request.lease;
      return requestApi("POST", `${documentsUrl}:acquire`, { path, holder, ttl_ms: ttlMs, data });
    }
  }
}

async function getIdentity({ capabilities }: Artifact): Promise<Identity> {
  const { viewer } = await requestApi<{ viewer: Viewer }>("GET", "/api/viewers/me");
  const { scopes } = (capabilities.user ?? {}) as { scopes?: unknown };
  return {
    hasDocuments: Boolean(capabilities.db),
    id: capabilities.user ? viewer.public_id : null,
    name: Array.isArray(scopes) && scopes.includes("profile") ? viewer.display_name : null,
  };
}

async function readDocument(url: string): Promise<Doc | null> {
  try {
    return (await requestApi<{ doc: Doc }>("GET", url)).doc;
  } catch (error) {
    if (error instanceof ApiError && error.code === "not_found") return null;
    throw error;
  }
}

/** The page API has no cursor, so a query without `limit` fetches all pages. */
async function runQuery(documentsUrl: string, collection: string, query: DocumentQuery): Promise<Doc[]> {
  const { where, orderBy, limit } = query;
  const search = new URLSearchParams({ collection, where: JSON.stringify(where) });
  if (orderBy) search.set("order_by", orderBy.field);
  if (orderBy) search.set("direction", orderBy.direction);
  if (limit !== undefined || !orderBy) search.set("limit", String(limit ?? 1000));

  const documents: Doc[] = [];
  for (;;) {
    const page = await requestApi<{ docs: Doc[]; next_cursor: string | null }>("GET", `${documentsUrl}?${search}`);
    documents.push(...page.docs);
    if (limit !== undefined || !page.next_cursor) return documents;
    search.set("cursor", page.next_cursor);
  }
}

function toPageError(error: unknown): PageError {
  const message = error instanceof Error ? error.message : String(error);
  if (!(error instanceof ApiError)) return { code: "invalid_argument", message };
  if (["quota_exceeded", "resource_exhausted"].includes(error.code)) return { code: error.code, message };
  if (error.code === "not_declared") return { code: "not_granted", message };
  if (error.status === 429) return { code: "resource_exhausted", message };
  return { code: error.status >= 500 ? "unavailable" : "invalid_argument", message };
}
