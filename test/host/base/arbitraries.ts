import * as fc from "fast-check";

export const runOptions = { seed: 7, numRuns: 60 };
export const word = fc.stringMatching(/^[a-z]{1,4}$/);

export const createPathArbitrary = (...segments: string[]) =>
  fc.array(fc.constantFrom(...segments), { minLength: 1, maxLength: 4 }).map((parts) => parts.join("/"));
