/** Identifies a working mark or a draft: there is at most one of each per session and artifact. */
export interface ActivityKey {
  session_id: string;
  artifact_id: string;
}

/** Returns the entries that match every defined field of the key. */
export function filterByKey<T extends ActivityKey>(
  entries: Set<T>,
  { session_id, artifact_id }: Partial<ActivityKey>,
): T[] {
  return [...entries].filter(
    (entry) =>
      entry.session_id === (session_id ?? entry.session_id) && entry.artifact_id === (artifact_id ?? entry.artifact_id),
  );
}
