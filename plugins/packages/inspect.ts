import { existsSync, realpathSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { DscodeError, messageOf } from '../../lib/errors.ts'
import { sha256 } from '../../lib/hash.ts'
import { HashedFiles } from '../../lib/hashed-files.ts'
import { addImports } from '../../lib/module-imports.ts'
import { packageRoot } from '../../lib/package-root.ts'
import { isInside } from '../../lib/real-path.ts'
import type { Added } from '../../rows/registry.ts'
import type { PackageInfo } from './api.ts'
import type { Contents } from './contents.ts'
import { areHooksAccepted, commandsOf } from './hooks.ts'
import { dataFolder } from './places.ts'
import { readContents } from './read.ts'

/** An added plugin as it is on disk now. It has contents unless it is broken. */
export interface Inspected {
  info: PackageInfo
  contents?: Contents
}

export async function inspect(home: string, added: Added): Promise<Inspected> {
  const { id, kind, source, commit, hash } = added
  const known = { id, kind, source, path: resolve(home, added.path), commit, dev: hash ? undefined : true }
  try {
    const contents = await contentsOf(home, added)
    const { version, description, warnings, unused = [] } = contents
    const commands = commandsOf(contents)
    const info = {
      ...known,
      version,
      description,
      ...(warnings.length > 0 && { warnings }),
      ...(unused.length > 0 && { unused }),
      ...(commands.length > 0 && { hooks: { commands, areOn: areHooksAccepted(added, contents) } }),
    }
    if (!added.enabled) return { info: { ...info, state: 'disabled' }, contents }
    if (!hash || hash === fingerprint(home, added, contents)) return { info: { ...info, state: 'enabled' }, contents }
    const problem = `Its files have changed. Look them over, then run "dscode plugin enable ${id}".`
    return { info: { ...info, state: 'changed', problem }, contents }
  } catch (error) {
    return { info: { ...known, state: added.enabled ? 'broken' : 'disabled', problem: messageOf(error) } }
  }
}

export function contentsOf(home: string, { id, kind, path, install }: Added): Promise<Contents> {
  const root = resolve(home, path)
  if (existsSync(root)) return readContents(kind, { root: realpathSync(root), data: dataFolder(home, id) })
  const hint = `${install ? `Run "dscode plugin update ${id}"` : 'Put it back'}, or run "dscode plugin remove ${id}".`
  throw new DscodeError('PLUGIN_MISSING', { message: `${root} does not exist.`, hint })
}

/** One hash of its file or folder, and of all that a local plugin imports. */
export function fingerprint(home: string, { path, install }: Added, { entry }: Contents): string {
  const files = new HashedFiles({
    root: realpathSync(resolve(home, path)),
    subject: "the plugin's files",
    wayOut: 'add it with --dev',
    // A plugin that links to dscode's SDK has not changed when dscode is upgraded.
    skips: file => isInside(join(packageRoot, 'dist'), realpathSync(file)),
  })
  files.addFolder('.')
  const main = entry && files.addFile(entry)
  if (main && !install) addImports(files, [main])
  const lines = files.all.map(file => `${file.hash} ${JSON.stringify(file.path)}`)
  return sha256(lines.sort().join('\n'))
}

/** What to tell the user at a start about a plugin that they expect to be on. */
export function offWarning({ id, state, problem }: PackageInfo): string | undefined {
  return state === 'changed' || state === 'broken' ? `The plugin "${id}" is off. ${problem}` : undefined
}
