import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { project, ROOT, says } from '../support/project.ts'

/** Copied out of the checkout, where no node_modules can help them. */
function withExamples(...names: string[]) {
  const p = project()
  cpSync(join(ROOT, 'examples'), join(p.root, 'examples'), { recursive: true })
  return { p, patches: names.flatMap(name => ['--patch', join(p.root, 'examples', name, 'overlay.yml')]) }
}

test('ask-once is a front end', async () => {
  const { p, patches } = withExamples('ask-once')
  const run = await p.run(['run', ...patches, '--set', 'ask-once.question=Why?'], { script: [says('Because.')] })
  expect(run).toMatchObject({ code: 0, stdout: 'Because.\n' })
  expect(JSON.stringify(run.model.requests[0].messages)).toContain('Why?')
})

test('echo-adapter answers in place of a provider', async () => {
  const { p, patches } = withExamples('echo-adapter')
  const run = await p.run(['exec', ...patches, '--connection', 'echo', 'Hello'])
  expect(run).toMatchObject({ code: 0, stdout: 'You said: Hello\n' })
  expect(run.model.requests).toEqual([])
})

test('review-command adds a slash command, and house-style a prompt section', async () => {
  const { p, patches } = withExamples('review-command', 'house-style')
  const run = await p.run(['exec', ...patches, '/review-file a.ts'], { script: [says('None.')] })
  const [system, ...rest] = run.model.requests[0].messages
  expect(system.content).toContain('Use Canadian spelling')
  expect(JSON.stringify(rest)).toContain('Read a.ts and list its bugs')
})
