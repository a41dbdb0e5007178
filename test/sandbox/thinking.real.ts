import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { says } from '../support/project.ts'
import { watchesOf } from '../support/watches.ts'
import { bash, growTree, repository, scripts } from './support.ts'

/** The journal's time is zero once no check is owed. */
function isAllChecked({ home }) {
  const folder = join(home, 'sandbox/pending')
  return readdirSync(folder).every(name => statSync(join(folder, name)).mtimeMs === 0)
}

test("a large tree is watched while the model thinks, and a change is still known for the user's or a command's", async context => {
  const here = repository(context)
  growTree(here)
  const script = scripts(here)
  const [plant, rewrite] = [script('echo Planted. > src/9/AGENTS.md'), script('echo Changed. >> src/7/AGENTS.md')]
  const onceWatched =
    (file: string | undefined, command: string) =>
    async ({ index }) => {
      await expect.poll(() => watchesOf(child.pid)).toBeGreaterThan(3000)
      if (index > 0) await expect.poll(() => isAllChecked(here)).toBe(true)
      if (file) here.write(file, 'Mine.')
      // A command that follows a search at once gets no other.
      await setTimeout(100)
      return bash(command)
    }
  let heardOfRewrite = ''
  const steps = [
    onceWatched('src/7/AGENTS.md', 'true'),
    onceWatched('src/new/deep/AGENTS.md', 'true'),
    onceWatched('src/new/deep/CLAUDE.md', 'true'),
    onceWatched(undefined, plant),
    onceWatched(undefined, rewrite),
    ({ request }) => {
      heardOfRewrite = JSON.stringify(request.messages.slice(request.messages.findLastIndex(m => m.role === 'tool')))
      return says('Done.')
    },
  ]
  const { child, finished } = await here.start(['exec', '--json', '--trust', 'Go.'], { script: steps })
  const { code, stdout } = await finished
  expect(code).toBe(0)
  expect(JSON.parse(stdout.trim().split('\n').at(-1)).unreviewed.sort()).toEqual(['src/7/AGENTS.md', 'src/9/AGENTS.md'])
  expect(heardOfRewrite).toContain('src/7/AGENTS.md')
})
