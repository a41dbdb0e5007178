import { expect, test } from 'vitest'
import { project, says } from '../support/project.ts'

const script = [says('ok')]
const promptOf = ({ model }) => model.requests[0].messages.at(-1).content

test('a silent pipe is skipped and both are told, but "-" waits past the same silence', async () => {
  const p = project()
  const waiting = await p.start(['exec', 'review', '007', '-'], { script, stdin: null })
  const skipped = await p.run(['exec', '--quiet', 'review'], { script, stdin: null })
  expect(skipped.stderr).toContain('Piped input was skipped')
  expect(promptOf(skipped)).toContain('Piped input was skipped')

  waiting.child.stdin.end('+ a line\n')
  expect(promptOf(await waiting.finished)).toBe('review 007\n\n<stdin>\n+ a line\n</stdin>')
})

test('stdin alone is the prompt, and the user hears of bytes that are not UTF-8', async () => {
  const stdin = Buffer.concat([Buffer.from('\ufeff你好 caf'), Buffer.from('é\n', 'latin1')])
  const run = await project().run(['exec'], { script, stdin })
  expect([promptOf(run), run.stderr]).toEqual(['你好 caf\ufffd\n', expect.stringContaining('not all UTF-8')])
})

test('both are told of an empty input with "-", such as the write-only one that nohup gives', async () => {
  const run = await project().run(['exec', '--quiet', 'review', '-'], { script, before: 'exec 0>/dev/null' })
  expect(run.stderr).toContain('it was empty')
  expect(promptOf(run)).toContain('it was empty')
})

test.each([
  ['no prompt', ' \n', /no prompt/],
  ['UTF-16', Buffer.from('\ufeffreview', 'utf16le'), /UTF-16.*Convert/],
  ['over 10 MB', 'x'.repeat(10 * 1024 * 1024 + 1), /over 10 MB/],
])('%s exits 1 before any request', async (_, stdin, message) => {
  const p = project()
  const run = await p.run(['exec', '--json'], { stdin })
  expect(run).toMatchObject({ code: 1, result: { error: expect.stringMatching(message) } })
  expect(run.model.requests).toEqual([])
  expect(p.query('SELECT id FROM sessions')).toEqual([])
})
