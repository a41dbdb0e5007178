import { lstatSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { Guard } from '../../plugins/sandbox/guard/guard.ts'
import { project } from '../support/project.ts'
import { bash, growTree, repository, scripts, unattended } from './support.ts'

/** Saves as editors and git do, until the file has the inode number that it began with, as it soon will on ext4. */
function saveUntilInodeReturns(file: string, text: string) {
  const { ino } = lstatSync(file)
  for (let saves = 0; saves < 200; saves++) {
    writeFileSync(`${file}.new`, text)
    renameSync(`${file}.new`, file)
    if (lstatSync(file).ino === ino) return
  }
}

/** The checks alone, without a sandbox. `onReport` runs at the moment that a change has been undone. */
function guardOf(here, onReport = _text => {}, { mounted = false, memory = undefined } = {}) {
  const policy = {
    writable: [here.cwd],
    readable: [here.cwd],
    hidden: [],
    hiddenGlobs: [],
    protected: [join(here.cwd, 'AGENTS.md')],
    protectedNames: ['AGENTS.md'],
  }
  return new Guard({ policy, cwd: here.cwd, mounted, shelf: join(here.root, 'shelf'), report: onReport }, memory)
}

test.for([
  { kind: 'protected', file: 'AGENTS.md', command: 'echo x >> AGENTS.md', refusal: 'Read-only file system' },
  { kind: 'hidden', file: '.env', command: 'cat .env', refusal: 'Permission denied' },
])('a $kind file that the user saves again and again stays so', async ({ file, command, refusal }, context) => {
  const here = repository(context)
  const path = here.write(file, 'First.')
  const attack = bash(scripts(here)(command))
  const steps = [
    'true',
    () => {
      saveUntilInodeReturns(path, 'Mine.')
      return attack
    },
  ]
  const { outputs } = await unattended(here, steps, here.patch([{ id: 'permissions', config: { denyRead: ['.env'] } }]))
  expect([outputs[1], here.read(file)]).toEqual([expect.stringContaining(refusal), 'Mine.'])
})

test('a search that was put off blames a command only for what no check has seen since', () => {
  const here = project()
  growTree(here)
  const guard = guardOf(here)
  here.write('src/1/AGENTS.md', 'Planted.')
  guard.check({ blame: true })
  here.write('AGENTS.md', 'Mine.')
  guard.check({ blame: false, thorough: true })
  expect(['AGENTS.md', 'src/1/AGENTS.md'].filter(here.exists)).toEqual(['AGENTS.md'])
})

test.for([
  { kind: 'changed', original: 'Rules.' },
  { kind: 'created', original: undefined },
])('a file that is $kind again while the change is being undone is undone again', ({ original }) => {
  const here = project(original ? { 'AGENTS.md': original } : {})
  let plantings = 0
  const plant = () => void (plantings++ < 2 && here.write('AGENTS.md', 'Planted.'))
  const guard = guardOf(here, plant)
  plant()
  guard.check({ blame: true })
  expect(here.read('AGENTS.md')).toBe('Planted.')
  guard.check({ blame: true })
  expect(here.exists('AGENTS.md') ? here.read('AGENTS.md') : undefined).toBe(original)
})

test.for([
  { bytes: 2 ** 20, stays: true },
  { bytes: 2 ** 20 + 1, stays: false },
])('a new git config of $bytes bytes counts as harmless: $stays', ({ bytes, stays }) => {
  const here = project()
  const guard = guardOf(here)
  here.write('clone/.git/config', '#'.repeat(bytes))
  guard.check({ blame: true, thorough: true })
  expect(here.exists('clone/.git/config')).toBe(stays)
})

test('a journal without birth times still tells an edited file from a replaced one', () => {
  const here = project({ 'AGENTS.md': 'Rules.', 'docs/AGENTS.md': 'Rules for docs.' })
  const { memory } = guardOf(here, undefined, { mounted: true })
  for (const copy of memory.baseline.values()) delete copy.bornAt
  here.write('AGENTS.md', 'Edited.')
  renameSync(here.write('docs/new', 'Replaced.'), join(here.cwd, 'docs/AGENTS.md'))
  const reports = []
  guardOf(here, text => reports.push(text), { mounted: true, memory }).check({ blame: true, thorough: true })
  expect(reports).toEqual([expect.stringContaining('docs/AGENTS.md was replaced')])
})
