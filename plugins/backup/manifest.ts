import { existsSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { join, posix } from 'node:path'
import * as z from 'zod'
import { DscodeError, messageOf } from '../../lib/errors.ts'
import { parseShallowJson } from '../../lib/nesting.ts'
import { readText } from '../../lib/text-file.ts'
import type { BackupSummary } from './api.ts'
import { isCredentials, isState } from './layout.ts'

const MANIFEST = 'dscode-backup.json'
export const FORMAT = 1

const path = z.string()
const entrySchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('folder'), path }),
  z.object({ type: z.literal('link'), path, target: z.string() }),
  z.object({
    type: z.literal('file'),
    path,
    bytes: z.number(),
    sha256: z.string(),
    executable: z.boolean().optional(),
  }),
])
const manifestSchema = z.object({ format: z.literal(FORMAT), createdAt: z.number(), entries: z.array(entrySchema) })

export type Entry = z.infer<typeof entrySchema>
export type Manifest = z.infer<typeof manifestSchema>

export function writeManifest(folder: string, manifest: Manifest): Promise<void> {
  return writeFile(join(folder, MANIFEST), `${JSON.stringify(manifest, null, 2)}\n`, { mode: 0o600, flush: true })
}

export function readManifest(folder: string): Manifest {
  const file = join(folder, MANIFEST)
  if (!existsSync(file)) throw unusable(folder, `it has no ${MANIFEST}, so it is not a finished backup`)
  let stored: { format?: number } | null
  try {
    stored = parseShallowJson(readText(file), 'it') as typeof stored
  } catch (error) {
    throw unusable(folder, `${MANIFEST} cannot be read (${messageOf(error)})`)
  }
  if (Number(stored?.format) > FORMAT) throw unusable(folder, 'a newer version of dscode made it')
  const manifest = manifestSchema.safeParse(stored).data
  if (!manifest) throw unusable(folder, `${MANIFEST} is damaged`)
  const stray = strayEntry(manifest.entries)
  if (stray) throw unusable(folder, `"${stray.path}" has no place in a backup`)
  return manifest
}

/** Each entry must lie directly in a folder listed before it, so none can leave the home by `..` or through a link. */
function strayEntry(entries: Entry[]): Entry | undefined {
  const folders = new Set<string>()
  for (const entry of entries) {
    const { dir, base } = posix.parse(entry.path)
    if (['', '.', '..'].includes(base) || !(dir ? folders.has(dir) : isState(base))) return entry
    if (entry.type === 'folder') folders.add(entry.path)
  }
  return undefined
}

export function unusable(folder: string, problem: string): DscodeError {
  const message = `The backup in ${folder} cannot be restored: ${problem}.`
  return new DscodeError('BACKUP_UNUSABLE', { message, hint: 'Nothing was changed; try another backup.' })
}

export function summarise(folder: string, { createdAt, entries }: Manifest): BackupSummary {
  const files = entries.filter(entry => entry.type === 'file')
  const bytes = files.reduce((sum, file) => sum + file.bytes, 0)
  return { folder, createdAt, files: files.length, bytes, credentials: entries.some(({ path }) => isCredentials(path)) }
}
