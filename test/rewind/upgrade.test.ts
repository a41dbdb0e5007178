import { execFileSync } from 'node:child_process'
import { readdirSync, renameSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { pendingFile, repositoryOf, snapshotsFolder } from '../../plugins/rewind/places.ts'
import { project } from '../support/project.ts'
import { conversation, type Project } from './support.ts'

const MADE_IN = '/tmp/fixture/workspace'

/**
 * A workspace and home as 0.1.0 left them. Its first turn ran `echo new > a.txt; rm u.txt; echo made > made.txt`, and it
 * was killed in the second, after `rm b.txt`.
 */
function leftByRelease() {
  const p = project()
  execFileSync('tar', ['-xzf', join(import.meta.dirname, 'left-by-0.1.0.tar.gz'), '-C', p.root])
  const [{ id }] = p.query('SELECT id FROM sessions')
  renameSync(repositoryOf(p.home, MADE_IN), repositoryOf(p.home, p.cwd))
  p.write(pendingFile(p.home, id), p.read(pendingFile(p.home, id)).replace(MADE_IN, p.cwd))
  p.query('UPDATE events SET data = replace(data, ?, ?)', MADE_IN, p.cwd)
  p.query('UPDATE sessions SET workspace = ?', p.cwd)
  const { state, say } = conversation(p)
  state.id = id
  return { p, say }
}

function ageSnapshots(p: Project, days: number) {
  const then = new Date(Date.now() - days * 86_400_000)
  const folder = snapshotsFolder(p.home)
  for (const path of readdirSync(folder, { recursive: true })) utimesSync(join(folder, String(path)), then, then)
}

test('the snapshots of 0.1.0 open however old they are, and age from the upgrade', async () => {
  const { p, say } = leftByRelease()
  ageSnapshots(p, 400)
  await say('Hello')
  ageSnapshots(p, 29)
  await say('Hello')
  await say('/rewind 1 files --yes')
  expect(['a.txt', 'b.txt', 'u.txt'].map(p.read)).toEqual(['one\r\n', 'b\n', 'untracked\n'])
  expect(p.exists('made.txt')).toBe(false)

  ageSnapshots(p, 31)
  await say('Hello')
  expect(p.exists(repositoryOf(p.home, p.cwd))).toBe(false)
  expect((await say('/rewind undo')).stdout).toContain('rewind.maxAgeDays')
})
