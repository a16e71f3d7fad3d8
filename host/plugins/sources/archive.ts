import { win32 } from "node:path";
import { extract, type ReadEntry } from "tar";

const maxExtractedMiB = 512;

/** Extracts an npm tarball, without its top directory, to `directory`. As in npm, links are skipped. */
export async function extractArchive(file: string, directory: string): Promise<void> {
  let errorMessage: string | undefined;
  let extractedBytes = 0;
  const shouldExtract = ({ path, size, type }: ReadEntry): boolean => {
    extractedBytes += size;
    if (win32.isAbsolute(path) || path.split(/[\\/]/).includes(".."))
      errorMessage ??= `The archive's path "${path}" is outside its directory.`;
    if (extractedBytes > maxExtractedMiB * 2 ** 20)
      errorMessage ??= `The archive has more than ${maxExtractedMiB} MiB of files.`;
    return !errorMessage && type.endsWith("File");
  };
  const filter = (_path: string, entry: unknown): boolean => shouldExtract(entry as ReadEntry);
  await extract({ file, cwd: directory, strip: 1, strict: true, preserveOwner: false, filter });
  if (errorMessage) throw new Error(`${errorMessage} Tell its publisher.`);
}
