import { join } from 'node:path'
import { compose } from '../host/compose.ts'
import { load } from '../host/load.ts'
import type { Overlay } from '../host/overlay.ts'
import type { PatchCheck } from '../kit/command-api.ts'
import { addedOverlay } from '../rows/added-overlay.ts'
import { builtInRows } from '../rows/built-in.ts'
import { importBuiltIn } from '../rows/modules.ts'
import { only, patchOverlay, takenIds, userOverlay } from '../rows/overlays.ts'

/** Throws what a start with these patches would throw, as far as that can be known without running third-party code. */
export const checkPatches: PatchCheck = async ({ home, workspace, files }) => {
  const patches = await Promise.all(files.map(patchOverlay))
  // These say only which rows exist. Their own faults are not the patches'.
  const insertions = async (read: () => Promise<Overlay>): Promise<Overlay> => {
    try {
      return (await read()).filter(({ inserts }) => inserts)
    } catch {
      return []
    }
  }
  const project = join(workspace, '.dscode', 'config.yml')
  const below = await Promise.all([builtInRows, () => userOverlay(home), () => patchOverlay(project)].map(insertions))
  const added = await insertions(() => addedOverlay(home, takenIds([...below, ...patches])))
  const touched = new Set(patches.flat().map(({ fields }) => fields.id))
  for (const row of compose(only([...below, added, ...patches], id => touched.has(id)))) {
    const [, builtIn] = /^dscode:(.*)/.exec(row.name) ?? []
    if (builtIn && !row.disabled) await load(row, () => importBuiltIn(builtIn))
  }
}
