// Imported while a server starts. Named exports let the bundler drop the rest of the client library.
export { ReadBuffer, serializeMessage } from "@modelcontextprotocol/client";
export { Connection } from "./connection.ts";
