export function decodePngDataUrl(url: string): Blob | null {
  const [, base64] = url.split(",");
  if (!base64) return null;
  return new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], { type: "image/png" });
}
