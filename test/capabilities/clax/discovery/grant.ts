import { createHash, createPublicKey, verify } from "node:crypto";
import { join } from "node:path";
import { type RecordedRequest, writeFixture } from "../fakes.ts";

/** The known-answer vector that Clax publishes for its request signatures. */
export const signatureVector = {
  key: "MFMCAQEwBQYDK2VwBCIEIEJCQkJCQkJCQkJCQkJCQkJCQkJCQkJCQkJCQkJCQkJCoSMDIQAhUvjRm3kdJEUyQuFfLqtst8_6e2pe0wCXlg4GmIHbEg",
  publicKey: "IVL40Zt5HSRFMkLhXy6rbLfP-ntqXtMAl5YOBpiB2xI",
  request: {
    method: "POST",
    path: "/api/queues/q1/reporter/reports?cursor=c1",
    host: "clax.example:8443",
    time: 1760000000,
    nonce: "AAECAwQFBgcICQoLDA0ODw",
    body: Buffer.from('{"body":"hi"}'),
    token: "cxr_vector",
    headers: {},
  },
  signature: "8DwcAbZkGf5Qhq47ATzagkKAuIr-T4h6vKczyevVcv1UchPiD_ba5rmjr8HyInFyYULBDia1-PZesVfaOyxtBA",
};

export const accessToken = `cxg_${"a".repeat(43)}`;

/** Writes the files of `clax connect`, with the test vector's key. */
export function writeGrant(home: string, url: string, fields = {}) {
  writeFixture(join(home, "remote.json"), { version: 1, url, grant_id: "g1", access_token: accessToken, ...fields });
  writeFixture(join(home, "remote.key"), Buffer.from(signatureVector.key, "base64url"));
}

export const parseSignatureHeader = ({ headers }: Pick<RecordedRequest, "headers">) =>
  Object.fromEntries(
    String(headers["clax-signature"])
      .split(", ")
      .map((pair) => pair.split("=")),
  );

/** Verifies a received request as a remote Clax does, sharing no code with the signer. */
export function isSigned({ method, url, headers, body }: Pick<RecordedRequest, "method" | "url" | "headers" | "body">) {
  const hashSha256 = (content) => createHash("sha256").update(content).digest("hex");
  const block = ["session", "channel", "via", "git", "call"]
    .map((name) => headers[`x-clax-${name}`])
    .map((value) => (value === undefined ? "-\n" : `+${value.length}:${value}\n`));
  const { t, n, s = "" } = parseSignatureHeader({ headers });
  const token = headers.authorization?.replace("Clax-Grant ", "") ?? "";
  const lines = ["clax-ed25519 v2", method, url, headers.host, t, n, ...[body, token, block.join("")].map(hashSha256)];
  const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x: signatureVector.publicKey } });
  return verify(null, Buffer.from(lines.join("\n")), key, Buffer.from(s, "base64url"));
}
