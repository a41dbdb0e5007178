import fc from 'fast-check'
import { expect, test } from 'vitest'
import { callsOf, textOf } from '../../kit/content.ts'
import { readEvents } from '../../plugins/models/openai/events.ts'
import { assemble, chunk, dsml, piecesOf, raw, SEEDED, service, sse } from './support.ts'

const fragment = (index, id, name, args) => chunk({ tool_calls: [{ index, id, function: { name, arguments: args } }] })
const STOP = chunk({}, 'stop')
const [A, B] = ['{"path":"a"}', '{"path":"b"}']
const argumentsOf = reply => callsOf(reply.content).map(call => call.arguments)

test.each([
  [
    'interleaved',
    [
      [0, 'x', 'read', '{"path":'],
      [1, 'y', 'read', B],
      [0, undefined, undefined, '"a"}'],
    ],
  ],
  [
    'no index',
    [
      [undefined, 'x', 'read', A],
      [undefined, 'y', 'read', B],
    ],
  ],
  [
    'index always 0',
    [
      [0, 'x', 'read', A],
      [0, 'y', 'read', B],
    ],
  ],
  [
    'index always 0 and no ids',
    [
      [0, '', 'read', A],
      [0, '', 'read', B],
    ],
  ],
  [
    'a new id on each fragment',
    [
      [0, 'x', 'read', '{"path":'],
      [0, 'y', null, '"a"}'],
      [1, 'z', 'read', B],
    ],
  ],
  [
    'the name on each fragment',
    [
      [0, 'x', 'read', '{"path":'],
      [0, 'x', 'read', '"a"}'],
      [1, 'y', 'read', B],
    ],
  ],
  [
    'arguments as objects',
    [
      [0, 'x', 'read', { path: 'a' }],
      [1, 'y', 'read', { path: 'b' }],
    ],
  ],
])('calls are put together: %s', async (_, fragments) => {
  expect(argumentsOf(await assemble([...fragments.map(each => fragment(...each)), STOP]))).toEqual([A, B])
})

test('a reply is whole only with a finish reason, or with whole calls and [DONE]', async () => {
  const [text, call] = [chunk({ content: 'Hi' }), fragment(0, 'x', 'read', A)]
  const retryable = { retryable: true }
  await expect(assemble([text])).rejects.toMatchObject(retryable)
  await expect(assemble([call], { sawDone: false })).rejects.toMatchObject(retryable)
  await expect(assemble([fragment(0, 'x', 'read', '{"pa')])).rejects.toMatchObject(retryable)
  await expect(assemble([text, chunk({}, 'insufficient_system_resource')])).rejects.toMatchObject(retryable)
  await expect(assemble([text, chunk({}, 'content_filter')])).rejects.toThrow('content filter')
  expect(argumentsOf(await assemble([call]))).toEqual([A])
  expect((await assemble([text, chunk({}, 'length')], { sawDone: false })).finish).toBe('length')
  expect((await assemble([text], { options: { omitsFinishReason: true } })).finish).toBe('stop')
})

test('a burst of deltas goes on in few pieces and in order, also when an error ends it', async () => {
  const burst = (field: string, text: string) => Array.from({ length: 100 }, () => chunk({ [field]: text }))
  const events = [...burst('reasoning_content', 'a'), ...burst('content', 'b'), ...burst('reasoning_content', 'c')]
  const refusal = { error: { message: 'No.', type: 'invalid_request_error' } }
  const { ask, deltas } = await service([raw(sse(...events, ...burst('content', 'd'), refusal))])
  await expect(ask()).rejects.toThrow('HTTP 400')
  const shown = deltas.filter(({ text }) => text)
  expect(shown.length).toBeLessThan(200)
  expect(shown.map(({ type, text }) => (type === 'text' ? text.toUpperCase() : text)).join('')).toBe(
    [...'aBcD'].map(letter => letter.repeat(100)).join(''),
  )
})

test('usage is read wherever a server puts it', async () => {
  const counts = { prompt_tokens: 9, completion_tokens: 4, completion_tokens_details: { reasoning_tokens: 3 } }
  for (const last of [
    { ...STOP, usage: { ...counts, prompt_cache_hit_tokens: 5 } },
    { choices: [], usage: { ...counts, prompt_tokens_details: { cached_tokens: 5 } } },
    { choices: [{ usage: { ...counts, cached_tokens: 5 } }] },
  ]) {
    const { usage } = await assemble([STOP, last, { choices: [], usage: null }])
    expect(usage).toEqual({ inputTokens: 9, cachedTokens: 5, outputTokens: 4, reasoningTokens: 3 })
  }
})

test('reasoning that fills both fields is taken once', async () => {
  const { content } = await assemble([chunk({ reasoning: 'Hm', reasoning_content: 'Hm' }), STOP])
  expect(content[0]).toEqual({ type: 'reasoning', text: 'Hm' })
})

test.each([
  ['\n<think>a < b</think>\n\nYes <b>', {}, 'a < b', 'Yes <b>'],
  ['a < b\n</think>\n\nYes', {}, 'a < b\n', 'Yes'],
  ['a</think>Yes', { startsInThought: true }, 'a', 'Yes'],
  ['Use `<think>` and `</think>`\n', {}, undefined, 'Use `<think>` and `</think>`\n'],
  ['```\n</think>\n```', {}, undefined, '```\n</think>\n```'],
])('think tags in %j are sorted out at any chunking', async (text, options, reasoning, answer) => {
  const property = fc.asyncProperty(piecesOf(text), async pieces => {
    const { content, deltas } = await assemble([...pieces.map(content => chunk({ content })), STOP], { options })
    expect([content.find(part => part.type === 'reasoning')?.text, textOf(content)]).toEqual([reasoning, answer])
    expect(textOf(deltas.slice(deltas.findLastIndex(delta => delta.type === 'discard') + 1))).toBe(answer)
  })
  await fc.assert(property, { ...SEEDED, numRuns: 50 })
})

test('a call sent both as markup and in structure runs once', async () => {
  const markup = chunk({ content: dsml('read', { path: 'a' }) })
  for (const given of ['{}', '', '{ "path": "a" }']) {
    const { content } = await assemble([markup, fragment(0, 'x', 'read', given), STOP])
    expect(content).toEqual([{ type: 'call', id: 'x', name: 'read', arguments: A }])
  }
  expect(argumentsOf(await assemble([markup, fragment(0, 'x', 'read', B), STOP]))).toEqual([B, A])
})

test('markup that cannot run is no answer, in the text or in reasoning alone', async () => {
  const cut = `Now. ${dsml('read', { path: 'a' }).slice(0, 70)}`
  await expect(assemble([chunk({ content: cut }), STOP])).rejects.toMatchObject({ retryable: true })
  await expect(assemble([chunk({ reasoning: cut }), STOP])).rejects.toMatchObject({ retryable: true })
  const atLimit = await assemble([chunk({ content: cut }, 'length')])
  expect(atLimit).toMatchObject({ finish: 'length', content: [{ type: 'text', text: 'Now. ' }] })
})

test('events are read whatever the line ends, and wherever the bytes are cut', async () => {
  const cases = fc.constantFrom('\n', '\r\n', '\r').chain(end => {
    const text = [
      '\ufeffdata: "你好\u2028😀"',
      '',
      ': ping',
      '',
      'event: x',
      'data:2',
      '',
      'data: [DONE]',
      '',
      'data: 3',
    ]
    return piecesOf(Buffer.from(text.join(end)).toString('latin1'))
  })
  const property = fc.asyncProperty(cases, async pieces => {
    const seen = []
    const body = ReadableStream.from(pieces.map(piece => Buffer.from(piece, 'latin1')))
    expect(await readEvents(body, data => seen.push(data))).toEqual({ sawDone: true, other: '' })
    expect(seen).toEqual(['"你好\u2028😀"', '2'])
  })
  await fc.assert(property, SEEDED)
})
