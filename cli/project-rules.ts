import type { Entry, Layer } from '../host/overlay.ts'
import { DscodeError } from '../lib/errors.ts'

/** None of these can widen what a session may do, or choose where its requests go. */
const HARMLESS_KEYS = [
  'compaction.context',
  'compaction.threshold',
  'files.maxEditMegabytes',
  'files.searchTimeoutSeconds',
  'models.effort',
  'shell.timeoutSeconds',
  'tools.maxOutputCharacters',
]

/** Throws unless a project's overlay only inserts plugins of its own and sets harmless keys. */
export function checkProjectLayer(layer: Layer): void {
  const ownRows = new Set(layer.filter(({ inserts }) => inserts).map(({ fields }) => fields.id))
  for (const entry of layer) {
    const { id, config, ...fields } = entry.fields
    if (fields.policy) throw refusal(entry, ['policy'], 'insert a policy row')
    if (fields.name?.startsWith('dscode:')) throw refusal(entry, ['name'], 'load a built-in module')
    // Inserting an id that is taken fails when the layers are composed.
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
