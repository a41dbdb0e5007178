import { expect, test } from 'vitest'
import { project, says } from '../support/project.ts'

const script = [says('ok')]
const promptOf = ({ model }) => model.requests[0].messages.at(-1).content

test('stdin is the prompt, or is attached to one', async () => {
  const p = project()
  expect(promptOf(await p.run(['exec'], { script, stdin: '\ufeff你好\n' }))).toBe('你好\n')
  const both = await p.run(['exec', 'review', '007'], { script, stdin: '+ a line\n' })
  expect(promptOf(both)).toBe('review 007\n\n<stdin>\n+ a line\n</stdin>')
})

test('a silent pipe is skipped and both are told, but "-" waits past the same silence', async () => {
  const p = project()
  const waiting = await p.start(['exec', 'review', '-'], { script, stdin: null })
  const skipping = await p.start(['exec', '--quiet', 'review'], { script, stdin: null })
  const skipped = await skipping.finished
  expect(skipped.stderr).toContain('Piped input was skipped')
  expect(promptOf(skipped)).toContain('Piped input was skipped')

  waiting.child.stdin.end('late input')
  expect(promptOf(await waiting.finished)).toContain('late input')
})

test('both are told of an empty input with "-"', async () => {
  const run = await project().run(['exec', '--quiet', 'review', '-'], { script, stdin: '' })
  expect(run.stderr).toContain('it was empty')
  expect(promptOf(run)).toContain('it was empty')
})

test.each([
  ['no prompt', ' \n', /no prompt/],
  ['over 10 MB', 'x'.repeat(10 * 1024 * 1024 + 1), /over 10 MB/],
])('%s exits 1 before any request', async (_, stdin, message) => {
  const p = project()
  const run = await p.run(['exec', '--json'], { stdin })
  expect(run).toMatchObject({ code: 1, result: { error: expect.stringMatching(message) } })
  expect(run.model.requests).toEqual([])
  expect(p.query('SELECT id FROM sessions')).toEqual([])
})
