import { join } from 'node:path'
import { parseOverlay } from '../../host/overlay.ts'
import type { HashedFile } from '../../lib/hashed-files.ts'
import { CONFIG_FILES, isUsersOwn, OVERLAY, SuppliedFiles } from './supplied.ts'

/** Everything that runs code in a workspace. `watched` names config files beyond the usual ones. */
export async function survey(options: { workspace: string; home: string; watched: string[] }): Promise<HashedFile[]> {
  const { workspace, home, watched } = options
  const files = new SuppliedFiles(workspace)
  const isOwn = (path: string): boolean => isUsersOwn(path, { workspace, home })
  const overlay = isOwn(OVERLAY) ? undefined : files.addFile(OVERLAY)
  if (overlay) {
    const text = new TextDecoder().decode(overlay.bytes)
    // A broken overlay loads nothing, and the start that tries to apply it names the fault.
    const entries = await parseOverlay({ file: join(workspace, OVERLAY), text }).catch(() => [])
    const names = entries.flatMap(({ fields }) => fields.name ?? [])
    if (names.length > 0) (await import('./modules.ts')).addModules(files, names)
  }
  for (const path of [...CONFIG_FILES.keys(), ...watched]) if (!isOwn(path)) files.addConfig(path)
  return files.all
}
