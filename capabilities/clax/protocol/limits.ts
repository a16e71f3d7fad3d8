export const kibibyte = 1024;
export const mebibyte = 1024 * kibibyte;

/** Returns the first `count` code points, the unit of the protocol's text limits. The cost depends only on `count`. */
export const truncateCodePoints = (text: string, count: number): string =>
  [...text.slice(0, 2 * count)].slice(0, count).join("");

/** Maximum size of each kind of content. The client checks these before sending, and the server enforces them. */
export const maxContentBytes = {
  file: 16 * mebibyte,
  version: 64 * mebibyte,
  asset: 20 * mebibyte,
  clip: 5 * mebibyte,
  draft: mebibyte,
  document: 256 * kibibyte,
};

/** Maximum size of each kind of request body. */
export const maxBodyBytes = {
  default: 2 * mebibyte,
  publish: 96 * mebibyte,
  asset: 21 * mebibyte,
  clip: 16 * mebibyte,
  documentBatch: 14 * mebibyte,
  draft: 4 * mebibyte,
  question: 128 * kibibyte,
};
