// A store of installed packages, such as node_modules, that the tasks of a suite share. Each workspace gets a copy.
import { execFile } from 'node:child_process'
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs'
import { dirname, isAbsolute, join } from 'node:path'
import { promisify } from 'node:util'
import * as z from 'zod'
import { ancestorsOf, entryAt } from '../../../lib/entries.ts'
import { textOrNothing } from '../../../lib/peek.ts'
import { removeTree } from '../../../lib/remove-tree.ts'

export const MANIFEST = 'manifest.json'
/** Stands for the workspace in a stored file that must name it, such as a script's `#!` line. */
export const WORKSPACE_MARK = '@@DSCODE_WORKSPACE@@'

const paths = z.array(z.string().refine(path => path && !isAbsolute(path) && !path.split('/').includes('..')))
const manifestSchema = z.object({
  /** From the top of the workspace, and of the store's `files`. */
  folders: paths,
  /** The files that hold the mark. */
  marked: paths,
})

export type Manifest = z.infer<typeof manifestSchema>
export type Dependencies = Manifest & { store: string }

export function readDependencies(store: string): Dependencies {
  try {
    return { ...manifestSchema.parse(JSON.parse(textOrNothing(join(store, MANIFEST)))), store }
  } catch {
    throw new Error(`Its dependencies in ${store} are missing or damaged. Run "dscode eval from-git" again.`)
  }
}

/** Replaces whatever is in their place, and follows no link on the way there. */
export async function placeDependencies({ store, folders, marked }: Dependencies, given: string): Promise<void> {
  const workspace = realpathSync(given)
  for (const folder of folders) {
    const target = join(workspace, folder)
    const obstacle = ancestorsOf(target).find(step => entryAt(step)?.isDirectory() === false)
    removeTree(obstacle ?? target)
    await copyTree(join(store, 'files', folder), target)
  }
  for (const file of marked.map(path => join(workspace, path)).filter(file => entryAt(file)?.isFile())) {
    writeFileSync(file, readFileSync(file, 'utf8').split(WORKSPACE_MARK).join(workspace))
  }
}

/** `cp` is several times as fast as Node's own copy, and shares the blocks where the file system can. */
export async function copyTree(from: string, to: string): Promise<void> {
  mkdirSync(dirname(to), { recursive: true })
  const flags = process.platform === 'linux' ? ['-RP', '--preserve=mode,timestamps', '--reflink=auto'] : ['-RPpc']
  await promisify(execFile)('cp', [...flags, from, to])
}
