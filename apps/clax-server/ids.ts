import { randomBytes } from "node:crypto";

const idAlphabet = "0123456789abcdefghjkmnpqrstvwxyz";

export const generateArtifactId = (): string => Array.from(randomBytes(12), (byte) => idAlphabet[byte % 32]).join("");
export const generateTagId = (): string => `t_${generateArtifactId().slice(2)}`;
export const generatePublicId = (prefix: "a" | "u"): string => `${prefix}_${randomBytes(11).toString("hex")}`;
export const generateSecret = (): string => randomBytes(32).toString("base64url");
