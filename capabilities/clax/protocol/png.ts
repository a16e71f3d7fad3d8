const pngSignature = [0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a];

export const hasPngSignature = (bytes: Uint8Array): boolean =>
  pngSignature.every((byte, index) => bytes[index] === byte);
