import { truncateText } from "../../base/truncate.ts";

/** Returns the description of a file that has none in its front matter. */
export const getFirstLine = (body: string): string => truncateText(/[^\s#].*/.exec(body)?.[0] ?? "", 200);
