/** Relative to the project root. Its entries are appended to the catalog's lists. */
export const localCatalogFile = ".cratis/ai/hooks/scripts/cratis-store-mutations.local.json";

/** The environment variable that names a file to replace the packaged catalog. */
export const replacementVariable = "CRATIS_HOOKS_STORE_MUTATIONS";
