import type { TextCell } from './notebook-text.ts'

/** From the surest sign that a cell is an old one to the weakest. A model that adds a cell often renumbers the rest. */
const SIGNS: ((cell: TextCell) => unknown[] | undefined)[] = [
  ({ type, source, number }) => [type, source, number],
  ({ type, source }) => [type, source],
  ({ type, output, number }) => (output && number ? [type, output] : undefined),
  ({ type, number }) => (number ? [type, number] : undefined),
]

/** For each wanted cell, the place of the old cell whose id, metadata and outputs it keeps, if there is one. */
export function placesOf(wanted: TextCell[], old: TextCell[]): (number | undefined)[] {
  const places: (number | undefined)[] = wanted.map(() => undefined)
  for (const sign of SIGNS) {
    const taken = new Set(places)
    const free = new Map<string, number[]>()
    for (const [place, cell] of old.entries()) {
      const key = !taken.has(place) && JSON.stringify(sign(cell))
      if (key) free.set(key, [...(free.get(key) ?? []), place])
    }
    for (const [at, cell] of wanted.entries()) places[at] ??= free.get(JSON.stringify(sign(cell)))?.shift()
  }
  return places
}
