import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { codeOf, messageOf } from '../../lib/errors.ts'
import { privateGit } from '../../lib/git.ts'
import { DAY_MS } from '../../lib/time.ts'
import { writableFolders } from './coverage.ts'
import type { Parts } from './parts.ts'
import { pendingFile, repositoryOf, snapshotsFolder } from './places.ts'

/** Another Host may have written objects that it has not named yet. */
const GRACE = '1.hour.ago'

/** Once a day, removes what only deleted sessions needed, in every workspace. */
export async function sweepIfDue(parts: Parts): Promise<void> {
  const folder = snapshotsFolder(parts.host.home)
  const stamp = join(folder, 'swept')
  const age = ageOf(stamp)
  if (age !== undefined && age < DAY_MS) return
  writeFileSync(stamp, new Date().toISOString())
  if (age === undefined) return
  for (const name of readdirSync(folder)) {
    const path = join(folder, name)
    try {
      if (name.endsWith('.git')) await sweepRepository(parts, path, (ageOf(path) ?? 0) > DAY_MS)
      else if (name.endsWith('.pending') && isDeleted(parts, basename(name, '.pending'))) rmSync(path)
    } catch (error) {
      parts.host.warn(`Old snapshots in ${path} could not be removed: ${messageOf(error)}`)
    }
  }
}

export async function forget(parts: Parts, { id, workspace }: { id: string; workspace: string }): Promise<void> {
  const gitDir = repositoryOf(parts.host.home, workspace)
  rmSync(pendingFile(parts.host.home, id), { force: true })
  if (!existsSync(gitDir)) return
  const isScanning = readdirSync(gitDir).some(name => name.startsWith('scratch-'))
  await sweepRepository(parts, gitDir, !isScanning).catch(error => {
    parts.host.warn(`The snapshots of session ${id} are left for the daily sweep: ${messageOf(error)}`)
  })
}

/** An idle repository that no session needs goes whole. */
async function sweepRepository(parts: Parts, gitDir: string, isIdle: boolean): Promise<void> {
  const git = privateGit({ processes: parts.processes, gitDir, workTree: gitDir, writable: writableFolders(parts) })
  const refs = (await git(['for-each-ref', '--format=%(refname)', 'refs/sessions'])).split('\n').filter(Boolean)
  const dead = refs.filter(ref => isDeleted(parts, ref.split('/')[2] ?? ''))
  if (dead.length === refs.length && isIdle) return rmSync(gitDir, { recursive: true, force: true })
  for (const path of readdirSync(gitDir).map(name => join(gitDir, name))) {
    if (basename(path).startsWith('scratch-') && (ageOf(path) ?? 0) > DAY_MS) rmSync(path, { recursive: true })
  }
  if (dead.length > 0) await git(['update-ref', '--stdin'], { input: dead.map(ref => `delete ${ref}\n`).join('') })
  // What is still too new to remove must be left loose, where a later `prune` finds it.
  const config = { 'gc.cruftPacks': 'false' }
  await git(['gc', '--quiet', `--prune=${GRACE}`, ...(dead.length > 0 ? [] : ['--auto'])], { config })
  await git(['prune', `--expire=${GRACE}`])
}

function isDeleted({ sessions }: Parts, id: string): boolean {
  try {
    sessions.find(id)
    return false
  } catch (error) {
    return codeOf(error) === 'SESSION_UNKNOWN'
  }
}

function ageOf(path: string): number | undefined {
  const stats = statSync(path, { throwIfNoEntry: false })
  return stats && Date.now() - stats.mtimeMs
}
