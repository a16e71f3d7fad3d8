import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

/** Runs `operation` with a function that shows its progress in the footer, or without a UI on standard error. */
export async function withProgress<Result>(
  { hasUI, ui }: ExtensionContext,
  operation: (reportProgress: (message: string) => void) => Promise<Result>,
): Promise<Result> {
  let isShown = false;
  try {
    return await operation((message) => {
      isShown = hasUI;
      if (hasUI) ui.setStatus("cratis-download", message);
      else console.error(message);
    });
  } finally {
    if (isShown) ui.setStatus("cratis-download", undefined);
  }
}
