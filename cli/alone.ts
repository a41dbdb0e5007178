import { compose, type Row } from '../host/compose.ts'
import type { Host } from '../host/host.ts'
import type { Layer } from '../host/overlay.ts'
import { insertedIds, only } from './layers.ts'

/** A front end's own rows, the rows that they need or use, and all that those need. A service has its row's name. */
export async function rowsOfLoneFrontEnd(host: Host, own: readonly string[], layers: Layer[]): Promise<Row[]> {
  const inserted = insertedIds(layers)
  const rows: Row[] = []
  const wanted = new Set(own)
  for (const id of wanted) {
    const [row] = inserted.has(id) ? compose(only(layers, other => other === id)) : []
    if (!row || row.disabled) continue
    rows.push(row)
    const { needs = [], uses = [] } = await host.inspect(row)
    for (const service of own.includes(id) ? [...needs, ...uses] : needs) wanted.add(service)
  }
  return rows
}
