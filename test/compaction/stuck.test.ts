import { expect, test } from 'vitest'
import { conversation } from '../rewind/support.ts'
import { calls, project, says } from '../support/project.ts'

const refusal = (message: string) => ({ error: { status: 400, message } })
const filtering = steps => {
  const left = [...steps]
  return ({ request }) =>
    JSON.stringify(request).includes('FORBIDDEN') ? refusal('Content Exists Risk') : (left.shift() ?? says('Done.'))
}
/** It names no size, so dscode never learns the window. */
const holding =
  (bytes: number, reply, words = 'context window exceeds limit') =>
  ({ request }) => {
    if (JSON.stringify(request).length > bytes) return refusal(words)
    return request.tools ? reply : says('SUMMARY')
  }

test('a result that a content filter refuses is left out, for good, and the turn goes on', async () => {
  const { say } = conversation(project({ 'a.txt': 'FORBIDDEN', 'b.txt': 'HARMLESS' }))
  const run = await say('Read', filtering(['b.txt', 'a.txt'].map(path => calls('read', { path }))))
  expect([run.code, run.notices]).toEqual([0, [expect.stringContaining('Leaving out the newest 1 tool result')]])
  const next = await say('More', filtering([]))
  expect([next.code, next.model.requests.map(request => JSON.stringify(request).includes('HARMLESS'))]).toEqual([
    0,
    [true],
  ])
})

test('where a message is refused, the rewind that is named works', async () => {
  const { say } = conversation(project())
  await say('Hello', filtering([]))
  await say('FORBIDDEN', filtering([]))
  const { code, result } = await say('Something else', filtering([]))
  const [, line] = /"(\/rewind 2 [^"]+)"/.exec(JSON.stringify(result).replaceAll('\\"', '"'))
  expect([code, (await say(line)).code, (await say('Something else', filtering([]))).code]).toEqual([1, 0, 0])
})

test('a message that is too long by itself does not fail the next one', async () => {
  const { say } = conversation(project())
  const model = holding(40_000, says('Done.'))
  expect((await say(`START ${'x'.repeat(100_000)}`, model)).code).toBe(1)
  const next = await say('Shorter', model)
  expect([next.code, JSON.stringify(next.model.requests.at(-1))]).toEqual([0, expect.stringContaining('START')])
})

test.each(['More', '/compact'])('%s works on a history twenty times the window', async text => {
  const { say } = conversation(project())
  for (const reply of ['x'.repeat(800_000), 'Short.']) await say('Talk', says(reply))
  const model = holding(40_000, says('Done.'))
  expect((await say(text, model)).stdout).toContain('Compacted')
  expect((await say('Again', model)).result.text).toBe('Done.')
})

test('/compact is the way out where a refusal says nothing of length', async () => {
  const { say } = conversation(project())
  for (const reply of ['x'.repeat(100_000), 'Short.']) await say('Talk', says(reply))
  const model = holding(40_000, says('Done.'), 'Bad request')
  expect((await say('/compact', model)).stdout).toContain('Compacted')
  expect((await say('Again', model)).result.text).toBe('Done.')
})

test('after an overflow, the start of a summary is better than none', async () => {
  const { say } = conversation(project())
  for (const reply of ['x'.repeat(100_000), 'Short.']) await say('Talk', says(reply))
  const model = holding(40_000, says('Done.'))
  const run = await say('More', exchange => ({
    ...model(exchange),
    ...(!exchange.request.tools && { finish: 'length' }),
  }))
  expect([run.result.text, run.notices[0]]).toEqual(['Done.', expect.stringContaining('as far as it goes')])
})
