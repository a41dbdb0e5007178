// Runs inside a sandbox, since commands can put links in the project's cache: `borrow NAME USERS_CACHE PROJECTS_CACHE`.
// Fills that cache with links to the user's own downloads, so that the tool finds them and can still add more.
import { constants, copyFileSync, mkdirSync, symlinkSync, unlinkSync } from 'node:fs'
import { join } from 'node:path'
import { childrenOf } from '../../../lib/entries.ts'
import { knownCaches } from './caches.ts'

const [name, users = '', projects = ''] = process.argv.slice(2)
const { folders = [], copies, skips } = knownCaches().find(cache => cache.name === name)?.borrows ?? {}

function borrow(from: string, to: string): void {
  const theirs = new Map(childrenOf(from).map(child => [child.name, child]))
  const ours = new Map(childrenOf(to).map(child => [child.name, child]))
  if (ours.size === 0) mkdirSync(to, { recursive: true })
  // The user may have cleaned their cache, and no tool can write through a broken link.
  for (const [name, child] of ours) if (child.isSymbolicLink() && !theirs.has(name)) unlinkSync(join(to, name))
  for (const [name, child] of theirs) {
    const [source, target] = [join(from, name), join(to, name)]
    const inCache = source.slice(users.length) + (child.isDirectory() ? '/' : '')
    if (skips?.test(inCache)) continue
    if (child.isDirectory()) borrow(source, target)
    else if (ours.has(name)) continue
    else if (copies?.test(inCache)) copyFileSync(source, target, constants.COPYFILE_EXCL)
    else symlinkSync(source, target)
  }
}

for (const folder of folders) borrow(join(users, folder), join(projects, folder))
