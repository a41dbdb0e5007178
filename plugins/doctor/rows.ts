import { addedLayer } from '../../cli/added-layer.ts'
import { builtInRows, insertedIds, userLayer } from '../../cli/layers.ts'
import { compose, type Row } from '../../host/compose.ts'
import type { Layer } from '../../host/overlay.ts'

/** The rows that any command would start with the user's config and added plugins, and a project's overlay. */
export async function configuredRows(home: string, project: Layer = []): Promise<Row[]> {
  const [builtIn, own] = [await builtInRows(), await userLayer(home)]
  return compose([builtIn, await addedLayer(home, insertedIds([builtIn, own])), own, project]).filter(
    row => !row.disabled,
  )
}

export function builtInName(row: Row): string | undefined {
  return /^dscode:(.*)/.exec(row.name)?.[1]
}
