import type { Overlay } from '../../host/overlay.ts'
import { reservedIds } from '../../rows/built-in.ts'
import { userOverlay } from '../../rows/overlays.ts'

/** The ids that these overlays, in order, leave disabled. */
export function disabledBy(overlays: Overlay[]): string[] {
  const switches = overlays.flat().filter(({ fields }) => fields.disabled !== undefined)
  const last = new Map(switches.map(({ fields }) => [fields.id, fields.disabled]))
  return [...last].flatMap(([id, disabled]) => (disabled ? id : []))
}

/** A package of skills may share its name with a built-in row, and config.yml then speaks of that row. */
export async function disabledByUser(home: string): Promise<string[]> {
  const ids = disabledBy([await userOverlay(home).catch(() => [])])
  const builtIn = ids.length > 0 ? await reservedIds() : undefined
  return ids.filter(id => !builtIn?.has(id))
}
