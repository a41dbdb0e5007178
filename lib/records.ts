export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** The record at a path, or an empty one. */
export function recordAt(value: unknown, ...path: string[]): Record<string, unknown> {
  const found = path.reduce(
    (inner, key) => (isRecord(inner) && Object.hasOwn(inner, key) ? inner[key] : undefined),
    value,
  )
  return isRecord(found) ? found : {}
}

/** A replacer for `JSON.stringify`, with which equal values give equal text. */
export function withSortedKeys(_key: string, value: unknown): unknown {
  return isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value
}

/** Orders things with distinct names, the same way in every locale. */
export function byName(a: { name: string }, b: { name: string }): number {
  return a.name < b.name ? -1 : 1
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

export function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : []
}
