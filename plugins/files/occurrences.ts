interface Options {
  from?: number
  most?: number
  /** Whether a match may start inside the one before. */
  overlapping?: boolean
}

/**
 * Where `wanted` starts in `items`, by Knuth-Morris-Pratt. `indexOf` is quadratic for a long near miss in a repetitive
 * file, and would hold up the whole Host.
 */
export function occurrences(items: ArrayLike<string>, wanted: ArrayLike<string>, options: Options): number[] {
  const { from = 0, most = Number.POSITIVE_INFINITY, overlapping = true } = options
  // For each prefix of `wanted`, the length of the longest shorter prefix that it ends with.
  const fallback = new Uint32Array(wanted.length)
  function advance(matched: number, item: string | undefined): number {
    let length = matched
    while (length > 0 && item !== wanted[length]) length = fallback[length - 1] ?? 0
    return item === wanted[length] ? length + 1 : 0
  }
  for (let index = 1; index < wanted.length; index++) fallback[index] = advance(fallback[index - 1] ?? 0, wanted[index])

  const found: number[] = []
  for (let index = from, matched = 0; index < items.length && found.length < most; index++) {
    matched = advance(matched, items[index])
    if (matched < wanted.length) continue
    found.push(index + 1 - matched)
    matched = overlapping ? (fallback[matched - 1] ?? 0) : 0
  }
  return found
}
