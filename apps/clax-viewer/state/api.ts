export class ApiError extends Error {
  readonly status: number;
  readonly code: string;

  constructor(status: number, code: string, message: string) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

type HttpMethod = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

/** The sign-in page stores the proof in localStorage, which is per origin; cookies are sent to every localhost port. */
function getOwnerProof(): string {
  return localStorage.getItem("clax-owner-proof") ?? "";
}

/** Adds the owner proof to `url` as a query parameter, for images and EventSource, which cannot set headers. */
export function appendOwnerProof(url: string): string {
  return `${url}?owner_proof=${encodeURIComponent(getOwnerProof())}`;
}

export async function requestApi<ResponseBody = unknown>(
  method: HttpMethod,
  url: string,
  body?: object,
): Promise<ResponseBody> {
  const response = await sendRequest(method, url, body);
  return response.status === 204 ? ({} as ResponseBody) : response.json();
}

export async function fetchText(url: string): Promise<string> {
  return (await sendRequest("GET", url)).text();
}

async function sendRequest(method: HttpMethod, url: string, body?: object): Promise<Response> {
  const isJson = body !== undefined && !(body instanceof FormData);
  const response = await fetch(url, {
    method,
    headers: { "x-clax-owner-proof": getOwnerProof(), ...(isJson && { "content-type": "application/json" }) },
    body: isJson ? JSON.stringify(body) : body,
  }).catch(() => {
    throw new ApiError(503, "unreachable", "Clax is not running. Run /clax open in Pi to start it, then try again.");
  });

  if (response.status === 401) location.replace(`/login?${new URLSearchParams({ next: location.pathname })}`);
  if (response.ok) return response;
  const { error } = await response.json();
  throw new ApiError(response.status, error.code, error.message);
}

/** Fetches every page of a cursor-paginated listing. `url` must already have a query string. */
export async function fetchAllPages<Page extends { next?: string | null; next_cursor?: string | null }>(
  url: string,
): Promise<Page[]> {
  const pages: Page[] = [];
  let cursor: string | null | undefined;
  do {
    const page: Page = await requestApi("GET", cursor ? `${url}&cursor=${cursor}` : url);
    pages.push(page);
    cursor = page.next ?? page.next_cursor;
  } while (cursor);
  return pages;
}
