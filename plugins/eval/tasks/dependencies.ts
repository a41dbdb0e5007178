// A store of installed packages, such as node_modules, that the tasks of a suite share. Each workspace gets a copy.
import { realpathSync } from 'node:fs'
import { isAbsolute, join } from 'node:path'
import * as z from 'zod'
import { copyIgnored } from '../../../kit/copy-ignored.ts'
import { ancestorsOf, entryAt } from '../../../lib/entries.ts'
import { isFile, textOrNothing } from '../../../lib/peek.ts'
import { removeTree } from '../../../lib/remove-tree.ts'

export const MANIFEST = 'dependencies.json'
const REMEDY = 'Run "dscode eval from-git" again.'

const manifestSchema = z.object({
  /** From the top of the store, and of a workspace. */
  folders: z.array(z.string().refine(path => path && !isAbsolute(path) && !path.split('/').includes('..'))),
  /** Where it was made. */
  store: z.string(),
})

export type Dependencies = z.infer<typeof manifestSchema>

export function isVirtualEnvironment(folder: string): boolean {
  return isFile(join(folder, 'pyvenv.cfg'))
}

/** Throws if the store cannot be used. */
export function readDependencies(folder: string): Dependencies {
  const { folders, store: madeAt } = readManifest(folder)
  const store = realpathSync(folder)
  if (store !== madeAt && folders.some(path => isVirtualEnvironment(join(store, path)))) {
    throw new Error(`Its Python environment was made in ${madeAt}, and cannot be moved. ${REMEDY}`)
  }
  return { folders, store }
}

function readManifest(folder: string): Dependencies {
  try {
    return manifestSchema.parse(JSON.parse(textOrNothing(join(folder, MANIFEST))))
  } catch {
    throw new Error(`Its dependencies in ${folder} are missing or damaged. ${REMEDY}`)
  }
}

/** Replaces whatever is in their place, and follows no link on the way there. */
export async function placeDependencies({ store, folders }: Dependencies, workspace: string): Promise<void> {
  const to = realpathSync(workspace)
  for (const target of folders.map(folder => join(to, folder))) {
    removeTree(ancestorsOf(target).find(step => entryAt(step)?.isDirectory() === false) ?? target)
  }
  await copyIgnored({ from: store, to, paths: folders })
}
