// Records as a Clax daemon sends them, with the fields that a tool must leave out.
import { anyText, artifactId, baseUrl, expectRequest, sessionId, timestamp } from "./case.ts";

export const createArtifact = (fields = {}) => ({
  id: artifactId,
  title: "Launch plan",
  description: null,
  icon: null,
  created_at: timestamp,
  updated_at: timestamp,
  current_version: 1,
  pinned: false,
  capabilities: {},
  contract_version: "0.3.0",
  owner_session_id: sessionId,
  kind: "html",
  tags: [],
  ...fields,
});

export const createVersion = (n: number, fields = {}) => ({
  artifact_id: artifactId,
  n,
  label: null,
  created_at: timestamp,
  session_id: sessionId,
  files: { "index.html": { content_type: "text/html", size: 11 } },
  note: null,
  addresses: [],
  agent: "shop",
  agent_harness: "pi",
  content_sha256: "0".repeat(64),
  ...fields,
});

/** The response to `GET /api/artifacts/<id>`. Every version has `versionFields`. */
export const createHistory = (current: number, id = artifactId, versionFields = {}) => ({
  artifact: createArtifact({ id, current_version: current }),
  versions: Array.from({ length: current }, (_, index) =>
    createVersion(index + 1, { artifact_id: id, ...versionFields }),
  ),
  site: null,
});

export const createTag = (id: string, name: string) => ({ id, name, colour: "gray" });

export const noFeedback = { feedback: [], answers: [], text: null, waited_s: 0 };

export const armedWake = { when_idle: true, via: "inject", sure: true, do: anyText };

// An artifact on another Clax, which ours is connected to.
export const remoteArtifactId = "f4r0000000aa";
export const remoteUrl = `https://clax.example/a/${remoteArtifactId}`;
export const remoteArtifactRoute = `/api/remotes/r1/artifacts/${remoteArtifactId}`;
export const remote = { origin: "https://clax.example", name: "Example" };
export const createRemoteResolution = (fields = {}) =>
  expectRequest(`GET /api/resolve?url=${remoteUrl}`).respondWith({
    kind: "remote",
    remote: "r1",
    ...remote,
    artifact_id: remoteArtifactId,
    url: remoteUrl,
    ...fields,
  });

// A page of a dev server.
export const devUrl = "http://localhost:5173/cart";
export const pageResolution = expectRequest(`GET /api/resolve?url=${devUrl}`).respondWith({
  kind: "page",
  url: devUrl,
});
export const livePage = {
  artifact_id: artifactId,
  origin: "http://localhost:5173",
  path: "/cart",
  page_url: devUrl,
  title: "Cart",
  current_version: 1,
  url: `${baseUrl}/a/${artifactId}`,
};
