// Stores the packages that are installed in a checkout, without anything that was built from its present code.
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { basename, dirname, join, relative, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { copyIgnored } from '../../../kit/copy-ignored.ts'
import { fieldsOf, type Git } from '../../../kit/git.ts'
import { childrenOf, entryAt } from '../../../lib/entries.ts'
import { isFolder, textOrNothing } from '../../../lib/peek.ts'
import { isInside, realOrGiven } from '../../../lib/real-path.ts'
import { recordAt } from '../../../lib/records.ts'
import { type Dependencies, isVirtualEnvironment, MANIFEST } from '../tasks/dependencies.ts'

/** Tools keep compiled copies of the project's sources in these. */
const CACHE = /\/node_modules\/\.(cache|vite|vite-temp|vitest|tmp)$|\/__pycache__$|\.tsbuildinfo$/

/**
 * What installing has left in a checkout, from the top: folders of packages, and the version file without which many a
 * Python project cannot be imported. `dist` and `target` are not among them.
 */
export async function installedPaths(git: Git, top: string): Promise<string[]> {
  const holdsPackages = (path: string): boolean =>
    isFolder(path) && (['node_modules', 'vendor'].includes(basename(path)) || isVirtualEnvironment(path))
  return fieldsOf(await git(['ls-files', '-z', '--others', '--directory']))
    .map(path => path.replace(/\/$/, ''))
    .filter(path => basename(path) === '_version.py' || holdsPackages(join(top, path)))
}

/** Wherever the project itself is installed among them, the store gets a pointer to the workspace's sources. */
export async function storePackages(top: string, { store, folders }: Dependencies, signal: AbortSignal): Promise<void> {
  const { name } = jsonOf(join(top, 'package.json'))
  let isOwnPackageInstalled = false
  function isHidden(path: string): boolean {
    const isOwn = typeof name === 'string' && path.endsWith(`/node_modules/${name}`) && entryAt(path)?.isDirectory()
    if (isOwn) isOwnPackageInstalled = true
    return isOwn || CACHE.test(path.slice(top.length))
  }
  mkdirSync(store)
  await copyIgnored({ from: top, to: store, paths: folders, isHidden, signal })
  if (isOwnPackageInstalled) {
    const link = join(store, `node_modules/${name}`)
    mkdirSync(dirname(link), { recursive: true })
    rmSync(link, { force: true })
    symlinkSync(relative(dirname(link), store), link)
  }
  for (const folder of folders.map(path => join(store, path)).filter(isVirtualEnvironment)) {
    for (const { name } of childrenOf(join(folder, 'lib'))) {
      makeEditable(join(folder, 'lib', name, 'site-packages'), { top, store })
    }
  }
  writeFileSync(join(store, '.gitignore'), '*\n')
  // Last, since it says that the store is whole.
  writeFileSync(join(store, MANIFEST), JSON.stringify({ store, folders }))
}

/** After `pip install .`, an environment holds the newest sources. */
function makeEditable(site: string, { top, store }: { top: string; store: string }): void {
  // A linked environment is the user's own, and not a copy.
  if (!isInside(store, realOrGiven(site))) return
  for (const { name } of childrenOf(site).filter(({ name }) => name.endsWith('.dist-info'))) {
    const origin = jsonOf(join(site, name, 'direct_url.json'))
    const source = String(origin.url).startsWith('file:///') ? realOrGiven(fileURLToPath(String(origin.url))) : ''
    if (!source || !isInside(top, source) || !isFolder(source) || recordAt(origin, 'dir_info').editable) continue
    const installed = textOrNothing(join(site, name, 'RECORD'))
      .split('\n')
      .map(line => resolve(site, line.split(',')[0] ?? ''))
      .filter(file => isInside(site, file) && !isInside(join(site, name), file) && entryAt(file)?.isFile())
    for (const file of installed) rmSync(file)
    const sources = join(store, relative(top, source), isFolder(join(source, 'src')) ? 'src' : '')
    writeFileSync(join(site, `${name}.pth`), `${sources}\n`)
  }
}

function jsonOf(file: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(textOrNothing(file)) }
  } catch {
    return {}
  }
}
