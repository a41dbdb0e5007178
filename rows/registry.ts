import * as z from 'zod'
import { DscodeError, messageOf } from '../lib/errors.ts'
import { parseShallowJson } from '../lib/nesting.ts'
import { check, describeProblems } from '../lib/schema.ts'
import { readTextIfPresent } from '../lib/text-file.ts'
import { registryFile } from './registry-file.ts'

const added = z.looseObject({
  id: z.string().regex(/^[\w-]+$/),
  kind: z.enum(['dscode', 'agent-plugin', 'claude']),
  source: z.string(),
  /** Absolute for a local plugin; otherwise from dscode's home, so that a backup can be restored anywhere. */
  path: z.string(),
  /** What to fetch for an update, and the folder under `plugins/` that holds the fetched copy. */
  install: z
    .object({ from: z.enum(['npm', 'git']), spec: z.string(), folder: z.string().regex(/^[\w-]+$/) })
    .optional(),
  commit: z.string().optional(),
  enabled: z.boolean(),
  /** Of the files as the user last confirmed them. A plugin added with --dev has none. */
  hash: z.string().optional(),
  /** Its hooks, as the user was shown them. Without this, none runs. */
  acceptedHooks: z.array(z.object({ file: z.string(), table: z.unknown() })).optional(),
})
const registry = z.object({ version: z.literal(1), plugins: z.array(added) })

export type Added = z.infer<typeof added>

export async function readRegistry(home: string): Promise<Added[]> {
  const file = registryFile(home)
  const text = readTextIfPresent(file)
  if (!text) return []
  try {
    const checked = await check(registry, parseShallowJson(text, 'it'))
    if (checked.problems) throw new Error(describeProblems(checked.problems))
    return checked.value.plugins
  } catch (cause) {
    const message = `${file} is damaged, or from a newer dscode (${messageOf(cause)}).`
    throw new DscodeError('PLUGINS_UNREADABLE', { message, hint: 'Mend it, or delete it and add the plugins again.' })
  }
}

/** `change` runs under the file's lock. If it throws, nothing changes. */
export async function changeRegistry(home: string, change: (plugins: Added[]) => Added[]): Promise<void> {
  const { updateFile } = await import('../lib/update-file.ts')
  const rewrite = async (): Promise<string> =>
    `${JSON.stringify({ version: 1, plugins: change(await readRegistry(home)) }, null, 2)}\n`
  await updateFile({ home, file: registryFile(home), change: rewrite })
}

export function findAdded(plugins: Added[], id: string): Added {
  const found = plugins.find(plugin => plugin.id === id)
  if (found) return found
  const ids = plugins.map(plugin => plugin.id).join(', ')
  const hint = ids ? `Choose one of: ${ids}.` : 'Add one with "dscode plugin add SOURCE".'
  throw new DscodeError('PLUGIN_UNKNOWN', { message: `No added plugin has the id "${id}".`, hint })
}
