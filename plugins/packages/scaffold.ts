import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { basename, join, resolve } from 'node:path'
import { DscodeError } from '../../lib/errors.ts'
import { packageRoot } from '../../lib/package-root.ts'
import manifest from '../../package.json' with { type: 'json' }
import { reservedIds } from '../../rows/built-in.ts'
import { json, projectFiles, SDK_FOLDER } from './template.ts'

export async function scaffold(options: {
  name: string
  parent: string
}): Promise<{ id: string; path: string; tool: string }> {
  const path = resolve(options.parent, options.name)
  const id = basename(path)
  if (!/^[a-z][a-z0-9_-]{0,49}$/.test(id)) {
    const hint = 'Use up to 50 of a-z, digits, "-" and "_", starting with a letter.'
    throw new DscodeError('PLUGIN_ID', { message: `"${id}" cannot name a plugin.`, hint })
  }
  if (id === 'dscode' || (await reservedIds()).has(id)) {
    throw new DscodeError('PLUGIN_ID', { message: `"${id}" is a part of dscode.`, hint: 'Choose another name.' })
  }
  if (existsSync(path) && (!existsSync(`${path}/`) || readdirSync(path).some(name => name !== '.git'))) {
    throw new DscodeError('PLUGIN_EXISTS', { message: `${path} already exists.`, hint: 'Choose another name.' })
  }
  const tool = `${id.replaceAll('-', '_')}_greet`
  mkdirSync(path, { recursive: true })
  for (const [name, text] of Object.entries(projectFiles({ id, tool }))) writeFileSync(join(path, name), text)
  linkSdk(path)
  return { id, path, tool }
}

/**
 * Writes a package named `dscode` that leads to this installation's SDK, so that no registry is needed. Depending on the
 * installation itself would have npm run its build.
 */
export function linkSdk(project: string): string {
  if (!existsSync(join(project, 'package.json'))) {
    const hint = "Run this in a plugin's folder."
    throw new DscodeError('PLUGIN_INVALID', { message: `${project} has no package.json.`, hint })
  }
  const folder = join(project, SDK_FOLDER)
  const { name, version, type, exports } = manifest
  mkdirSync(folder, { recursive: true })
  writeFileSync(join(folder, 'package.json'), json({ name, version, type, exports }))
  rmSync(join(folder, 'dist'), { force: true })
  symlinkSync(join(packageRoot, 'dist'), join(folder, 'dist'))
  return folder
}
