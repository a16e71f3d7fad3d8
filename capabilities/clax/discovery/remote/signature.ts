import { createPrivateKey, hash, type KeyObject, sign } from "node:crypto";

export interface SignatureInput {
  method: string;
  path: string;
  host: string;
  /** Unix time in seconds. */
  time: number;
  nonce: string;
  token: string;
  body?: Uint8Array;
  headers: Record<string, string>;
}

const signedHeaders = ["x-clax-session", "x-clax-channel", "x-clax-via", "x-clax-git", "x-clax-call"];
const pkcs8V1Prefix = Buffer.from("302e020100300506032b657004220420", "hex");

/** Clax writes PKCS#8 version 2, which Bun cannot read, so the seed is wrapped in a version 1 document. */
export function parsePrivateKey(der: Buffer): KeyObject {
  if (!der.subarray(5, 16).equals(pkcs8V1Prefix.subarray(5))) throw new Error("the content is not an Ed25519 key");
  return createPrivateKey({
    key: Buffer.concat([pkcs8V1Prefix, der.subarray(16, 48)]),
    format: "der",
    type: "pkcs8",
  });
}

export function hashSignedHeaders(headers: Record<string, string>): string {
  const encodeValue = (value?: string): string =>
    value === undefined ? "-\n" : `+${Buffer.byteLength(value)}:${value}\n`;
  return hash("sha256", signedHeaders.map((name) => encodeValue(headers[name]?.trim())).join(""));
}

/** The value of the `clax-signature` header. */
export function signRequest(
  key: KeyObject,
  { method, path, host, time, nonce, token, body, headers }: SignatureInput,
): string {
  const digests = [hash("sha256", body ?? ""), hash("sha256", token), hashSignedHeaders(headers)];
  const message = ["clax-ed25519 v2", method, path, host, time, nonce, ...digests].join("\n");
  return `t=${time}, n=${nonce}, s=${sign(null, Buffer.from(message), key).toString("base64url")}`;
}
