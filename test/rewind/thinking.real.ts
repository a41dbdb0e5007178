import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { childrenOf } from '../../lib/entries.ts'
import { calls, project, says } from '../support/project.ts'
import { watchesOf } from '../support/watches.ts'
import { bash, conversation, shell, treeAt } from './support.ts'

const FOLDERS = 100
/** Long names make a large index of few files. */
const many = Array.from({ length: 800 }, (_, at) => [`many/${at % FOLDERS}/${'long'.repeat(60)}${at}`, ''])

test.runIf(process.platform === 'linux')(
  "in a large repository, keeps each of the user's saves that a command then touched without naming it",
  async () => {
    const p = project({ ...Object.fromEntries(many), 'early.txt': 'a\n', 'late.txt': 'b\n', 'other.txt': 'c\n' })
    shell(p, 'git init -q; git add -A; git commit -qm First')
    const { state, args, say } = conversation(p)
    const format = calls('bash', { command: 'find . -name "*.txt" | xargs sed -i "s/$/;/"' })
    const saving =
      ({ early = '', late }, reply) =>
      async () => {
        // Clear of the ticks of the file system's clock, at both ends.
        await setTimeout(50)
        if (early) p.write(early, 'user\n')
        await expect.poll(() => watchesOf(child.pid)).toBeGreaterThan(FOLDERS)
        p.write(late, 'user\n')
        await setTimeout(100)
        return reply
      }
    const script = [
      calls('bash', { command: 'true' }),
      saving({ early: 'early.txt', late: 'late.txt' }, format),
      calls('bash', { command: 'mkdir -p new/deep; echo agent > new/deep/made.txt' }),
      saving({ late: 'new/deep/made.txt' }, format),
      says('Done.'),
    ]
    const { child, finished } = await p.start(args('Format'), { script })
    expect((await finished).code).toBe(0)
    state.id = p.query('SELECT id FROM sessions')[0].id
    await say('/rewind 1 files --yes')
    const files = ['early.txt', 'late.txt', 'new/deep/made.txt', 'other.txt']
    expect(files.map(p.read)).toEqual(['user;;\n', 'user;;\n', 'user;\n', 'c\n'])
  },
)

test.for([
  ['nothing', () => {}],
  ['a save', p => p.write('a.txt', 'user\n')],
  ['a new file', p => p.write('some/deep/new.txt', 'user\n')],
  ['a deletion', p => rmSync(join(p.cwd, 'a.txt'))],
  ['an ignore rule less', p => p.write('.git/info/exclude', '')],
])('the opening snapshot has what followed the scan that was made ahead: %s', async ([, change]) => {
  const p = project({ ...Object.fromEntries(many), 'a.txt': 'a\n' })
  shell(
    p,
    'git init -q; git add -A; git commit -qm First; mkdir -p some/deep; touch some/deep/keep; echo x.log > .git/info/exclude',
  )
  p.write('x.log', 'log\n')
  const { say } = conversation(p)
  const isScanned = () => {
    const folders = childrenOf(join(p.home, 'snapshots')).map(({ name }) => join(p.home, 'snapshots', name))
    const names = folders.flatMap(childrenOf).map(({ name }) => name)
    return names.includes('index') && !names.some(name => name.startsWith('scratch-'))
  }
  let before: unknown
  const [command, done] = bash(
    'for f in *.txt some/deep/*.txt $(git ls-files -o --exclude-standard); do echo agent >> "$f"; done',
  )
  const thinking = async () => {
    await expect.poll(isScanned).toBe(true)
    change(p)
    before = treeAt(p.cwd)
    return command
  }
  await say('Change', [thinking, done])
  expect(treeAt(p.cwd)).not.toEqual(before)
  await say('/rewind 1 files --yes')
  expect(treeAt(p.cwd)).toEqual(before)
})
