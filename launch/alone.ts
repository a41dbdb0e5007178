import { compose, type Row } from '../host/compose.ts'
import type { Host } from '../host/host.ts'
import type { Overlay } from '../host/overlay.ts'
import type { FrontEnd } from '../kit/command-api.ts'
import { insertedIds, only } from '../rows/overlays.ts'

/** A front end's own rows, the rows that they need or use, and all that those need. */
export async function rowsOfLoneFrontEnd(
  host: Host,
  alone: NonNullable<FrontEnd['alone']>,
  overlays: Overlay[],
): Promise<Row[]> {
  const inserted = insertedIds(overlays)
  const enabledRow = (id: string): Row | undefined =>
    inserted.has(id) ? compose(only(overlays, other => other === id)).find(({ disabled }) => !disabled) : undefined

  /** A built-in service has its row's name. Only if that row is off are other modules loaded, to ask them. */
  async function providerOf(service: string): Promise<string> {
    if (!alone.extensible || enabledRow(service)) return service
    for (const row of [...inserted].flatMap(id => enabledRow(id) ?? [])) {
      if (!row.name.startsWith('dscode:') && (await host.inspect(row)).provides?.includes(service)) return row.id
    }
    return service
  }

  // The first overlay file is the user's own, whose rows are meant for the agent.
  const patches = overlays.flat().filter(({ source }) => host.overlayFiles.indexOf(source) > 0)
  const own = [...alone.rows, ...(alone.extensible ? insertedIds([patches]) : [])]
  const rows: Row[] = []
  const wanted = new Set(own)
  for (const id of wanted) {
    const row = enabledRow(id)
    if (!row) continue
    rows.push(row)
    const { needs = [], uses = [] } = await host.inspect(row)
    for (const service of own.includes(id) ? [...needs, ...uses] : needs) wanted.add(await providerOf(service))
  }
  return rows
}
