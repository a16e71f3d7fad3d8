import { resolve } from "node:path";

export const claxBinary = process.env.CLAX_BIN && resolve(process.env.CLAX_BIN);

/** A port outside Clax's default range, and no download of its price catalog. */
export const daemonEnvironment = {
  CLAX_BIN: claxBinary,
  CLAX_PORT: String(20_000 + (process.pid % 10_000)),
  CLAX_BOT__PRICE_CATALOG_URL: "off",
};
