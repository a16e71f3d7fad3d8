export function readStored<Value>(storage: Storage, key: string): Value | null {
  return JSON.parse(storage.getItem(key) ?? "null");
}

/** Stores `value` as JSON, or removes the key if it is null. A full storage must not interrupt the user's input. */
export function writeStored(storage: Storage, key: string, value: unknown): void {
  try {
    if (value === null) storage.removeItem(key);
    else storage.setItem(key, JSON.stringify(value));
  } catch (error) {
    console.warn(`Could not store ${key}.`, error);
  }
}
