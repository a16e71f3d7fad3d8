import { getQueryTerms, matchWords, maxQueryChars, splitIdentifier } from "./terms.ts";

/** Words that any message to a coding agent may have, and that therefore select no skill. */
const genericTerms = getQueryTerms(
  `add change code create delete directory file fix folder function go help last line list make move name need new
   please remove show text typo update use variable want work write
   bad better bring check earlier every find fine first get give good instead keep know let look mean next now
   one pick put rather right second see set something still take tell thing think three try turn two way wrong
   actually also anything else just like maybe much really say
   great hello hey hi ok okay sorry thanks yes`,
);
const genericWeight = 0.4;
const identifierPartWeight = 0.5;
/** A file name says where the work is, and seldom that it needs a skill. */
const fileNameWeight = 0.3;
/** A word that is capitalized inside a sentence is usually the name of a technology. */
const properNounWeight = 1.3;

/** The common programming languages whose file extension is not their name. */
const languagesByExtension = new Map(
  Object.entries({
    cpp: "C++",
    cs: "C#",
    ex: "Elixir",
    fs: "F#",
    hs: "Haskell",
    js: "JavaScript",
    jsx: "JavaScript React",
    kt: "Kotlin",
    pl: "Perl",
    ps1: "PowerShell",
    py: "Python",
    rb: "Ruby",
    rs: "Rust",
    sh: "Bash shell",
    sol: "Solidity",
    tf: "Terraform",
    ts: "TypeScript",
    tsx: "TypeScript React",
  }),
);

const isGeneric = (term: string): boolean => genericTerms.has(term) || /^\d+$/.test(term);
const isFileName = (token: string): boolean => /\.[a-z]{1,4}\b/.test(token);

/** Returns the weight of each term of the texts. A later row overrides an earlier one. */
const weighTerms = (...rows: [text: string, weight: number][]): Map<string, number> =>
  new Map(rows.flatMap(([text, weight]) => Array.from(getQueryTerms(text), (term) => [term, weight] as const)));

/** Returns the weight of each term by which skills are ranked for `query`. */
export function getSearchWeights(query: string): Map<string, number> {
  const text = query.slice(0, maxQueryChars);
  const identifierParts = matchWords(text).flatMap((word) => splitIdentifier(word).slice(1));
  const languages = text.match(/(?<=\.)\w+/g)?.map((extension) => languagesByExtension.get(extension) ?? "") ?? [];
  const weights = weighTerms([identifierParts.join(" "), identifierPartWeight], [languages.join(" "), 1], [text, 1]);
  for (const term of weights.keys()) if (isGeneric(term)) weights.set(term, genericWeight);
  return weights;
}

/** Returns the weight of each term of `prompt` as evidence that it needs a skill. */
export function getEvidenceWeights(prompt: string): Map<string, number> {
  const prose = prompt.replace(/\S+/g, (token) => (isFileName(token) ? "" : token));
  const capitalized = prompt.match(/(?<=[A-Za-z,] |[(/])[A-Z]\w+/g)?.join(" ") ?? "";
  const weights = weighTerms([prompt, fileNameWeight], [prose, 1], [capitalized, properNounWeight]);
  for (const term of weights.keys()) if (isGeneric(term)) weights.delete(term);
  return weights;
}
