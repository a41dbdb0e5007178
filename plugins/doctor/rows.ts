import { compose, type Row } from '../../host/compose.ts'
import type { Overlay } from '../../host/overlay.ts'
import { addedOverlay } from '../../rows/added-overlay.ts'
import { builtInRows } from '../../rows/built-in.ts'
import { takenIds, userOverlay } from '../../rows/overlays.ts'

/** The rows that any command would start with the user's config and added plugins, and a project's overlay. */
export async function configuredRows(home: string, project: Overlay = []): Promise<Row[]> {
  // A row that is off in the manifest is turned on by some command's overlay.
  const builtIn = (await builtInRows()).map(entry => ({ ...entry, fields: { ...entry.fields, disabled: false } }))
  const own = await userOverlay(home)
  return compose([builtIn, await addedOverlay(home, takenIds([builtIn, own])), own, project]).filter(
    row => !row.disabled,
  )
}

export function builtInName(row: Row): string | undefined {
  return /^dscode:(.*)/.exec(row.name)?.[1]
}
