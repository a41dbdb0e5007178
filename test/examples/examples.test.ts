import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { calls, project, ROOT, says } from '../support/project.ts'

/** Copied out of the checkout, where no node_modules can help them. */
async function runExample(overlay: string, script) {
  const p = project()
  cpSync(join(ROOT, 'examples'), join(p.root, 'examples'), { recursive: true })
  return p.turn(script, ['--patch', join(p.root, 'examples', overlay)])
}

test('word-count adds a tool that follows its config', async () => {
  const run = await runExample('word-count/overlay.yml', [calls('word_count', { text: 'a big red bus' }), says('3')])
  expect(run.toolResults).toMatchObject([{ ok: true, output: '3' }])
})

test('no-force-push, in TypeScript with zod, denies despite --approve-all', async () => {
  const run = await runExample('no-force-push/overlay.yml', [calls('bash', { command: 'git push -f' }), says('No.')])
  expect(run.result.denied).toMatchObject([{ name: 'bash', reason: expect.stringContaining('Push a new commit') }])
})

test('no-shell removes that ability and no other', async () => {
  const run = await runExample('no-shell.yml', [says('Fine.')])
  const names = run.model.requests[0].tools.map(tool => tool.function.name)
  expect(names).toContain('edit')
  expect(names).not.toContain('bash')
})
