import { wordList } from "@cratis/pi";
import { type ArgumentSyntax, awkSyntax, indexByProgram, inPlaceOptions, sedSyntax, yqSyntax } from "../programs.ts";
import type { FileChange } from "./change.ts";

/** Describes which of a program's arguments are files that it changes. */
export interface WriterSyntax extends ArgumentSyntax {
  /** The kind of change to each operand other than the destination. */
  operands?: FileChange["kind"];
  /** The program changes files only if one of these options is present. */
  requiredOptions?: string[];
  /** The destination is the last operand, unless one of these options gives a directory or a path. */
  destination?: { directoryOptions: string[]; pathOptions: string[] };
  /** Options with which an existing destination is not changed. */
  noClobberOptions?: string[];
  /** Options whose value is an output file or directory. */
  outputOptions?: string[];
  /** The prefix of an operand that names an output file, such as `of=`. */
  outputPrefix?: string;
}

const copySyntax: WriterSyntax = {
  valueOptions: wordList("-S --suffix -m --mode -o --owner -g --group"),
  destination: { directoryOptions: ["-t", "--target-directory"], pathOptions: ["--destination", "--newname"] },
};

export const writers = indexByProgram<WriterSyntax>({
  "tee sponge tee-object": { operands: "write" },
  "touch truncate": { operands: "write", valueOptions: wordList("-d -r -s -t --date --reference --size") },
  "set-content add-content clear-content out-file new-item sc ac clc ni": {
    operands: "write",
    valueOptions: wordList("--value --encoding --itemtype --inputobject"),
  },
  "sed gsed": { ...sedSyntax, operands: "write", requiredOptions: inPlaceOptions },
  perl: { operands: "write", requiredOptions: ["-i"], scriptOptions: ["-e", "-E"], valueOptions: ["-I", "-M"] },
  "awk gawk": { ...awkSyntax, operands: "write", requiredOptions: inPlaceOptions },
  yq: { ...yqSyntax, operands: "write", requiredOptions: inPlaceOptions },
  "rm rmdir unlink shred rimraf trash remove-item ri del erase rd": { operands: "remove" },
  cp: { ...copySyntax, noClobberOptions: ["-n", "--no-clobber"] },
  "install copy-item cpi copy": copySyntax,
  "rsync scp": {
    destination: { directoryOptions: [], pathOptions: [] },
    valueOptions: wordList("-e --exclude --include --filter"),
  },
  "mv move-item mi move rename-item ren": { ...copySyntax, operands: "remove" },
  "ln link": { ...copySyntax, operands: "link" },
  dd: { outputPrefix: "of=" },
  "curl sort": { outputOptions: ["-o", "--output"] },
  wget: { outputOptions: ["-O", "--output-document", "-P"] },
  "invoke-webrequest iwr": { outputOptions: ["--outfile"] },
  unzip: { outputOptions: ["-d"] },
});
