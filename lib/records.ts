export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** Merges by key at every depth. Null removes a key, and anything but a mapping is replaced whole (RFC 7396). */
export function mergePatch(base: Record<string, unknown>, patch: Record<string, unknown>): Record<string, unknown> {
  const merged = new Map(Object.entries(base))
  for (const [key, value] of Object.entries(patch)) {
    const previous = merged.get(key)
    if (value === null) merged.delete(key)
    else if (isRecord(value)) merged.set(key, mergePatch(isRecord(previous) ? previous : {}, value))
    else if (value !== undefined) merged.set(key, value)
  }
  return Object.fromEntries(merged)
}

/** Replaces whole values by key. Null removes a key, and undefined leaves it alone. */
export function withChanges<T extends object>(base: T, changes: { [Key in keyof T]?: T[Key] | null }): T {
  const given = Object.entries(changes).filter(([, value]) => value !== undefined)
  const merged = Object.entries({ ...base, ...Object.fromEntries(given) })
  return Object.fromEntries(merged.filter(([, value]) => value !== null)) as T
}
