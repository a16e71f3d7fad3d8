import { relativePath } from "../../base/paths.ts";

export const describeModuleExecution = ({
  directory,
  module,
}: {
  directory: string;
  module?: string;
}): string | undefined => module && `runs ${relativePath(directory, module)}`;
