// What a plugin's package.json says that it adds to the command line. Reading that runs none of its code.
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import * as z from 'zod'
import { compose, entryThatSet } from '../host/compose.ts'
import { DscodeError } from '../lib/errors.ts'
import { parseShallowJson } from '../lib/nesting.ts'
import { describeIssues } from '../lib/schema.ts'
import { oneLine, plainText } from '../lib/terminal-text.ts'
import { readText } from '../lib/text-file.ts'
import { addedOverlay } from './added-overlay.ts'
import { insertedIds, only, userOverlay } from './overlays.ts'
import { locate } from './third-party.ts'

const description = z.string().transform(text => oneLine(plainText(text), 100))
const declaration = z.object({
  /** What `--help` says of each, by name. */
  commands: z.record(z.string().regex(/^[a-z][a-z0-9-]*$/), description).default({}),
  /** It has checks, so `dscode doctor` starts it. */
  doctor: z.boolean().default(false),
})
const manifest = z.object({ dscode: declaration.prefault({}) })

export type Declaration = z.infer<typeof declaration>

/** From the nearest package.json above a plugin's module. */
export function declarationOf(moduleFile: string): Declaration {
  const folder = dirname(moduleFile)
  const file = join(folder, 'package.json')
  if (!existsSync(file)) return folder === dirname(folder) ? declaration.parse({}) : declarationOf(folder)
  const { data, error } = manifest.safeParse(parseShallowJson(readText(file), file))
  if (data) return data.dscode
  const hint = 'Write "dscode": { "commands": { "NAME": "What it does" }, "doctor": true }, with names in lower case.'
  throw new DscodeError('PLUGIN_INVALID', { message: `${file}: ${describeIssues(error.issues)}.`, hint })
}

/** The enabled plugins of the user's config and of `plugin add`. What is broken is left for a start to report. */
export async function declaringPlugins(home: string): Promise<(Declaration & { id: string })[]> {
  const own = await userOverlay(home).catch(() => [])
  const overlays = [await addedOverlay(home, insertedIds([own])).catch(() => []), own]
  return [...insertedIds(overlays)].flatMap(id => {
    try {
      const [row] = compose(only(overlays, other => other === id))
      if (!row || row.disabled || row.name.startsWith('dscode:')) return []
      return { id, ...declarationOf(locate(row.name, entryThatSet(row, ['name']).folder)) }
    } catch {
      return []
    }
  })
}
