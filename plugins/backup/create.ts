import { existsSync } from 'node:fs'
import { lstat, mkdir, readdir, readlink, realpath, rm, stat } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { codeOf, DscodeError, usageError } from '../../lib/errors.ts'
import { refuseHalfRestored } from '../../lib/presence.ts'
import { DATABASE_FILE, withDatabase } from '../../lib/sqlite.ts'
import type { Backup, BackupSummary } from './api.ts'
import { copy, failure, seal } from './files.ts'
import { isCredentials, isState, RESTORED_AT } from './layout.ts'
import { type Entry, FORMAT, type Manifest, summarise, writeManifest } from './manifest.ts'

interface Places {
  home: string
  folder: string
}

export async function create(home: string, options: Parameters<Backup['create']>[0]): Promise<BackupSummary> {
  if (!options.folder) throw usageError('Name a folder for the backup.')
  refuseHalfRestored(home)
  const places = { home, folder: resolve(options.folder) }
  let undo = async (): Promise<void> => {}
  try {
    const names = await namesToCopy(home, options.credentials)
    const made = await mkdir(places.folder, { recursive: true, mode: 0o700 })
    if (made) undo = () => rm(made, { recursive: true, force: true })
    await requireRoom(places, names)
    if (!made) undo = () => empty(places.folder)

    const manifest: Manifest = { format: FORMAT, createdAt: Date.now(), entries: [] }
    // The database goes first, so that every file that it mentions is already there to be copied.
    if (existsSync(join(home, DATABASE_FILE))) manifest.entries.push(await copyDatabase(places))
    for (const name of names) for await (const entry of copyTree(places, name)) manifest.entries.push(entry)
    await writeManifest(places.folder, manifest)
    return summarise(places.folder, manifest)
  } catch (error) {
    await undo()
    throw failure(`No backup was made in ${places.folder}`, error)
  }
}

async function namesToCopy(home: string, credentials = false): Promise<string[]> {
  const names = existsSync(home) ? (await readdir(home)).filter(isState) : []
  if (names.length === 0) {
    throw new DscodeError('HOME_EMPTY', {
      message: `There is nothing to back up in ${home}.`,
      hint: 'Check DSCODE_HOME.',
    })
  }
  const isWanted = (name: string): boolean => credentials || !isCredentials(name)
  return names.filter(name => isWanted(name) && !name.startsWith(DATABASE_FILE) && name !== RESTORED_AT)
}

async function requireRoom({ home, folder }: Places, names: string[]): Promise<void> {
  const real = `${await realpath(folder)}/`
  for (const source of [home, ...names.map(name => join(home, name))].filter(existsSync)) {
    if (!real.startsWith(`${await realpath(source)}/`)) continue
    const message = `${folder} is inside ${source}, which the backup copies.`
    throw usageError(message, 'Choose a folder elsewhere.')
  }
  if ((await readdir(folder)).length > 0) {
    throw usageError(`${folder} is not empty.`, 'Choose a new or empty folder.')
  }
}

async function empty(folder: string): Promise<void> {
  for (const name of await readdir(folder)) await rm(join(folder, name), { recursive: true, force: true })
}

/** One read transaction: the copy is of a single moment, and writers never wait for it. */
async function copyDatabase({ home, folder }: Places): Promise<Entry> {
  const target = join(folder, DATABASE_FILE)
  withDatabase(join(home, DATABASE_FILE), database => {
    try {
      database.prepare('VACUUM INTO ?').run(target)
    } catch (error) {
      // Damage is the source's fault, and is explained as that. The rest is about the copy.
      throw /CORRUPT|NOTADB/.test(codeOf(error) ?? '') ? error : failure(`Cannot write ${target}`, error)
    }
  })
  return { type: 'file', path: DATABASE_FILE, ...(await seal(target)) }
}

async function* copyTree(places: Places, path: string): AsyncGenerator<Entry> {
  const [from, to] = [join(places.home, path), join(places.folder, path)]
  try {
    // A link at the top, such as config.yml into a dotfiles folder, stands for what it leads to.
    const info = await (path.includes('/') ? lstat(from) : stat(from))
    const executable = (info.mode & 0o100) !== 0 || undefined
    if (info.isSymbolicLink()) yield { type: 'link', path, target: await readlink(from) }
    else if (info.isFile()) yield { type: 'file', path, executable, ...(await copy(from, to, executable)) }
    else if (info.isDirectory()) {
      await mkdir(to, { mode: 0o700 })
      yield { type: 'folder', path }
      for (const name of inSafeOrder(await readdir(from))) yield* copyTree(places, `${path}/${name}`)
    }
  } catch (error) {
    // Running work may remove a file at any moment.
    if (codeOf(error) !== 'ENOENT' || existsSync(from)) throw error
  }
}

/** In a git repository, locks would outlive their owner, and objects must be at least as new as the refs to them. */
function inSafeOrder(names: string[]): string[] {
  if (!names.includes('HEAD') || !names.includes('objects')) return names
  return [...names.filter(name => name !== 'objects' && !name.endsWith('.lock')), 'objects']
}
