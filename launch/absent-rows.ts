import type { Entry, Overlay } from '../host/overlay.ts'
import { addedIds } from '../rows/added-overlay.ts'
import { builtInIds } from '../rows/built-in.ts'

/**
 * Drops the entries for rows that exist, but not in this Host, such as another command's front end. An id that nothing
 * knows is left for `compose` to refuse.
 */
export async function withoutAbsentRows(home: string, overlays: Overlay[]): Promise<Overlay[]> {
  const present = new Set<string>()
  const strays = new Set<Entry>()
  for (const entry of overlays.flat()) {
    if (entry.inserts) present.add(entry.fields.id)
    else if (!present.has(entry.fields.id)) strays.add(entry)
  }
  if (strays.size === 0) return overlays
  const [builtIn, added] = [await builtInIds(), await addedIds(home)]
  const existsElsewhere = ({ fields: { id } }: Entry): boolean => builtIn.has(id) || !added || added.includes(id)
  return overlays.map(overlay => overlay.filter(entry => !(strays.has(entry) && existsElsewhere(entry))))
}
