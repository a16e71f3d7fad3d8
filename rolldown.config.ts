import claxServer from "./scripts/build/clax-server.ts";
import claxViewer from "./scripts/build/clax-viewer.ts";
import host from "./scripts/build/host.ts";

export default [host, claxServer, ...claxViewer];
