/** The page contract that provides `window.claude` beside `window.clax`. */
export const legacyContract = "claude@0.3";

/** The page contract that provides only `window.clax`. */
export const currentContract = "clax@1.0";

export const usesLegacyApi = (text: string): boolean => /\b(window\.claude\b|claude\.(use|assetUrl)\()/.test(text);
