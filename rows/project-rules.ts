import type { Entry, Overlay } from '../host/overlay.ts'
import { DscodeError } from '../lib/errors.ts'
import { builtInIds, reservedIds } from './built-in.ts'
import { insertedIds } from './overlays.ts'

/** None of these can widen what a session may do, or choose where its requests go. */
export const HARMLESS_KEYS = [
  'compaction.context',
  'compaction.threshold',
  'exec.quiet',
  'exec.transcript',
  'files.maxEditMegabytes',
  'files.searchTimeoutSeconds',
  'models.effort',
  'shell.timeoutSeconds',
  'tools.maxOutputCharacters',
]

/** The part of a project's overlay that concerns this Host, with the built-in services kept from its plugins. */
export async function confineProjectOverlay(overlay: Overlay, builtIn: Overlay[]): Promise<Overlay> {
  const [everywhere, here] = [await builtInIds(), insertedIds([...builtIn, overlay])]
  const applicable = overlay.filter(({ fields: { id } }) => here.has(id) || !everywhere.has(id))
  checkProjectOverlay(applicable)
  // Each service has the name of its row, but for `client`, which is the agent's second.
  const reservedServices = [...(await reservedIds()), 'client']
  return applicable.map(entry => ({ ...entry, reservedServices }))
}

/** Throws unless a project's overlay only inserts plugins of its own and sets harmless keys. */
export function checkProjectOverlay(overlay: Overlay): void {
  const ownRows = new Set(overlay.filter(({ inserts }) => inserts).map(({ fields }) => fields.id))
  for (const entry of overlay) {
    const { id, config, ...fields } = entry.fields
    if (fields.policy) throw refusal(entry, ['policy'], 'insert a policy row')
    if (fields.name?.startsWith('dscode:')) throw refusal(entry, ['name'], 'load a built-in module')
    // Inserting an id that is taken fails when the overlays are composed.
    if (ownRows.has(id)) continue
    const [field] = Object.keys(fields)
    if (field) throw refusal(entry, [field], `set "${field}" on the row "${id}"`)
    const key = Object.keys(config ?? {}).find(key => !HARMLESS_KEYS.includes(`${id}.${key}`))
    if (key !== undefined) throw refusal(entry, ['config', key], `set ${id}.${key}`)
  }
}

function refusal(entry: Entry, path: string[], act: string): DscodeError {
  return new DscodeError('PROJECT_OVERLAY_REFUSED', {
    message: `${entry.locate(path)}: a project's overlay may not ${act}.`,
    hint: `Move that to your own config.yml, or pass --no-project-code. A project may insert its own plugins, and set ${HARMLESS_KEYS.join(', ')}.`,
  })
}
