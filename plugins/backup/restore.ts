import { existsSync, statSync } from 'node:fs'
import { mkdir, rm, symlink, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { DscodeError } from '../../lib/errors.ts'
import { realFolder } from '../../lib/folder.ts'
import { Presence, RESTORING, unfinishedRestore } from '../../lib/presence.ts'
import { checkDatabase, DATABASE_FILE } from '../../lib/sqlite.ts'
import type { Backup } from './api.ts'
import { copy, failure } from './files.ts'
import { RESTORED_AT } from './layout.ts'
import { type Entry, readManifest, summarise, unusable } from './manifest.ts'
import { stagingFolder, swap, undoUnfinishedSwap } from './swap.ts'

export async function restore(home: string, given: string): ReturnType<Backup['restore']> {
  const release = takeHome(home)
  try {
    undoUnfinishedSwap(home)
    return await replaceState(home, realFolder(given, 'Name a folder that "dscode backup" made.'))
  } finally {
    release()
  }
}

async function replaceState(home: string, folder: string): ReturnType<Backup['restore']> {
  const manifest = readManifest(folder)
  // Checked as a copy inside the home, so that what was checked is what is moved into place.
  const staging = stagingFolder(home)
  try {
    await rm(staging, { recursive: true, force: true })
    await mkdir(staging, { recursive: true, mode: 0o700 })
    for (const entry of manifest.entries) await stage(entry, folder, staging)
    if (existsSync(join(staging, DATABASE_FILE))) checkStagedDatabase(folder, staging)
    await writeFile(join(staging, RESTORED_AT), `${new Date().toISOString()}\n`, {
      mode: 0o600,
      flag: 'wx',
      flush: true,
    })
    return { ...summarise(folder, manifest), replaced: swap(home) }
  } catch (error) {
    throw failure(`The backup in ${folder} was not restored`, error)
  } finally {
    if (!existsSync(unfinishedRestore(home))) await rm(staging, { recursive: true, force: true })
  }
}

/** Keeps Hosts from starting until the returned function is called. */
function takeHome(home: string): () => void {
  const presence = new Presence(home)
  if (presence.isAlive(RESTORING)) {
    throw new DscodeError('RESTORING', { message: 'Another restore is running.', hint: 'Wait for it to finish.' })
  }
  const release = presence.hold(RESTORING)
  const pids = presence.living().map(id => Number.parseInt(id, 10))
  if (pids.length === 0) return release
  release()
  const message = `dscode is running in this home (pid ${pids.join(', ')}), so nothing was restored.`
  throw new DscodeError('HOME_BUSY', { message, hint: 'Stop it, or let it finish, and try again.' })
}

async function stage(entry: Entry, folder: string, staging: string): Promise<void> {
  const [from, to] = [join(folder, entry.path), join(staging, entry.path)]
  if (entry.type === 'folder') return mkdir(to, { mode: 0o700 })
  if (entry.type === 'link') return symlink(entry.target, to)
  if (!statSync(from, { throwIfNoEntry: false })?.isFile()) throw unusable(folder, `${entry.path} is missing`)
  const { sha256 } = await copy(from, to, entry.executable)
  if (sha256 !== entry.sha256) throw unusable(folder, `${entry.path} does not match its checksum`)
}

function checkStagedDatabase(folder: string, staging: string): void {
  try {
    checkDatabase(join(staging, DATABASE_FILE))
  } catch (error) {
    const isNewer = error instanceof DscodeError && error.code === 'STORE_TOO_NEW'
    throw unusable(folder, isNewer ? 'a newer version of dscode made it' : 'its database is damaged')
  }
}
