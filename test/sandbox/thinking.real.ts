import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { says } from '../support/project.ts'
import { watchesOf } from '../support/watches.ts'
import { bash, growTree, repository, scripts } from './support.ts'

test("a large tree is watched while the model thinks, and a new file is still known for the user's or a command's", async context => {
  const here = repository(context)
  growTree(here)
  const plant = scripts(here)('echo Planted. > src/9/AGENTS.md')
  const onceWatched = (file: string | undefined, command: string) => async () => {
    await expect.poll(() => watchesOf(child.pid)).toBeGreaterThan(3000)
    if (file) here.write(file, 'Mine.')
    // A command that follows a search at once gets no other.
    await setTimeout(100)
    return bash(command)
  }
  const script = [
    onceWatched('src/7/AGENTS.md', 'true'),
    onceWatched('src/new/deep/AGENTS.md', 'true'),
    onceWatched('src/new/deep/CLAUDE.md', 'true'),
    onceWatched(undefined, plant),
    says('Done.'),
  ]
  const { child, finished } = await here.start(['exec', '--json', '--trust', 'Go.'], { script })
  const { code, stdout } = await finished
  expect(code).toBe(0)
  expect(JSON.parse(stdout.trim().split('\n').at(-1)).unreviewed).toEqual(['src/9/AGENTS.md'])
})
