import { wordList } from "@cratis/pi";
import { type ArgumentSyntax, awkSyntax, indexByProgram, inPlaceOptions, sedSyntax, yqSyntax } from "../programs.ts";

/** The syntax of a program that prints the contents of its file operands. */
export interface ReaderSyntax extends ArgumentSyntax {
  /** Options that suppress the file contents. */
  quietOptions?: string[];
}

const searchOptions = "-A -B -C -m --after-context --before-context --context --max-count";
const quietSearchOptions = wordList("-q --quiet -c --count -l --files-with-matches --files-without-match");
const searchSyntax: ReaderSyntax = {
  scriptOptions: wordList("-e --regexp -f --file"),
  quietOptions: quietSearchOptions,
};

export const readers = indexByProgram<ReaderSyntax>({
  "cat tac nl bat batcat less more head tail cut paste sort uniq rev fold column expand pr": {},
  "strings od xxd hexdump base32 base64 iconv zcat get-content gc": {},
  // `rtk read` and Windows' `type`. The options distinguish the shell built-ins with the same names.
  read: { quietOptions: wordList("-r -s -p -a -d -t") },
  type: { quietOptions: wordList("-a -p -P -t") },
  "diff sdiff comm": { valueOptions: ["-x", "--exclude"], quietOptions: ["-q", "--brief"] },
  "grep egrep fgrep zgrep": {
    ...searchSyntax,
    valueOptions: wordList(`${searchOptions} -d -D --include --exclude --exclude-dir`),
  },
  "rg ag ack": {
    ...searchSyntax,
    valueOptions: wordList(`${searchOptions} -g --glob --iglob -t --type -T --type-not -r --replace -M --max-columns -j
      --ignore --color --sort --sortr -d --max-depth -E --encoding`),
    quietOptions: [...quietSearchOptions, "--files"],
  },
  "select-string sls findstr": { scriptOptions: ["--pattern"], quietOptions: ["--quiet"] },
  "sed gsed": { ...sedSyntax, quietOptions: inPlaceOptions },
  "awk gawk mawk": awkSyntax,
  jq: {
    scriptOptions: ["-f", "--from-file"],
    valueOptions: ["--indent"],
    pairOptions: wordList("--arg --argjson --slurpfile --rawfile"),
  },
  yq: { ...yqSyntax, quietOptions: inPlaceOptions },
});

/** Programs that read a file only from standard input. Their operands are not input files. */
export const stdinReaders = wordList("tr xargs tee envsubst");
