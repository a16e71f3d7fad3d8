declare module "cosmiconfig/dist/ExplorerSync.js" {
  export interface SearchDirectory {
    path: string;
    isGlobalConfig: boolean;
  }

  export class ExplorerSync {
    constructor(options: Partial<import("cosmiconfig").OptionsSync> & { moduleName: string });
    search(from: string): import("cosmiconfig").CosmiconfigResult;
    getSearchPlacesForDir(directory: SearchDirectory, globalSearchPaths: string[]): string[];
  }
}
