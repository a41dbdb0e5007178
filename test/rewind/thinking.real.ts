import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { calls, project, says } from '../support/project.ts'
import { watchesOf } from '../support/watches.ts'
import { conversation, shell } from './support.ts'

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
