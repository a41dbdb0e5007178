import { expect, test } from 'vitest'
import { optionsFor } from '../../plugins/models/chat/options.ts'
import { encodeRequest } from '../../plugins/models/chat/request.ts'
import { config } from '../../plugins/models/config.ts'
import { Connections } from '../../plugins/models/connections.ts'
import { Keys } from '../../plugins/models/keys.ts'
import { encodeWithList } from '../../plugins/models/openai/encoding.ts'
import { priceFactor } from '../../plugins/models/usage.ts'
import { temporaryFolder } from '../support/project.ts'
import { request, service, user } from './support.ts'

async function encode(fields: object, options = {}) {
  const whole = request(fields)
  const pieces = encodeRequest(whole, await optionsFor({ connection: { id: 'local', options }, request: whole }))
  return Buffer.concat(pieces).toString()
}

const body = async (fields: object, options = {}) => JSON.parse(await encode(fields, options))
const call = (id: string, args = '{}') => ({ type: 'call', id, name: 'read', arguments: args })
const IMAGE = { type: 'image', mediaType: 'image/png', data: 'AAAA' }
const HISTORY = [
  user('Half a pair: \ud83d'),
  { role: 'assistant', content: [{ type: 'reasoning', text: 'Hm' }, call('a'), call('b', '{"pa')] },
  { role: 'tool', callId: 'a', content: [IMAGE] },
  { role: 'tool', callId: 'b', content: [{ type: 'text', text: 'Cut.' }] },
  { role: 'assistant', content: [] },
  user('More'),
]

test('the same messages give the same bytes, and a longer history only adds at the end', async () => {
  const whole = await encode({ messages: HISTORY })
  expect(await encode({ messages: JSON.parse(JSON.stringify(HISTORY)) })).toBe(whole)
  for (const length of [1, 4, 5]) {
    const earlier = (await encode({ messages: HISTORY.slice(0, length) })).slice(0, -2)
    expect(whole.slice(0, earlier.length)).toBe(earlier)
  }
})

test('history is sent as strict servers need it', async () => {
  const { messages } = await body({ model: 'deepseek/deepseek-v4-pro', messages: HISTORY })
  expect(messages.map(message => message.role).join()).toBe('system,user,assistant,tool,tool,user,assistant,user')
  expect(messages[1].content).toBe('Half a pair: \ufffd')
  expect(messages[2]).toMatchObject({ reasoning_content: 'Hm', tool_calls: [{}, { function: { arguments: '{}' } }] })
  expect(messages[5].content[1]).toEqual({ type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA' } })
  expect(messages[6]).toEqual({ role: 'assistant', content: '', reasoning_content: '' })
  expect((await body({ messages: HISTORY })).messages[2]).not.toHaveProperty('reasoning_content')
})

test('effort and the other settings follow the connection’s options', async () => {
  const settings = async (fields, options) => {
    const { ask, server } = await service([{ text: 'A' }], { local: { options: { streamUsage: false, ...options } } })
    await ask({ tools: [], ...fields })
    const { model, stream, messages, ...rest } = server.requests[0]
    return rest
  }
  const deepseek = { thinking: 'deepseek' }
  expect(await settings({ effort: 'off' }, deepseek)).toEqual({ thinking: { type: 'disabled' } })
  expect(await settings({ effort: 'ultra' }, deepseek)).toEqual({
    thinking: { type: 'enabled' },
    reasoning_effort: 'max',
  })
  expect(await settings({ effort: 'max', maxTokens: 9 })).toEqual({ reasoning_effort: 'high', max_tokens: 9 })
  const other = { thinking: 'none', maxTokensField: 'max_completion_tokens', body: { top_p: 1 } }
  expect(await settings({ effort: 'low', maxTokens: 9 }, other)).toEqual({ max_completion_tokens: 9, top_p: 1 })
  await expect(body({}, { thinkng: 'none' })).rejects.toThrow('local.options: thinkng: unknown key')
})

const ROUTER = { baseUrl: 'http://127.0.0.1:1/v1', model: 'auto' }
const connections = (settings = {}, env = {}) =>
  new Connections(config.parse({ connections: { router: ROUTER }, ...settings }), env)

test('a choice is completed from the session, then the row, then the connection', () => {
  const pro = { connection: 'deepseek', model: 'deepseek-v4-pro', effort: 'low' }
  expect(connections().choose({})).toEqual({ connection: 'deepseek', model: 'deepseek-flash', effort: 'high' })
  expect(connections({ effort: 'max' }).choose({}, pro)).toEqual(pro)
  expect(connections().choose({ model: 'new' }, pro)).toEqual({ ...pro, model: 'new' })
  expect(connections().choose({ connection: 'router' }, pro)).toEqual({ connection: 'router', model: 'auto' })
  const routed = { connection: 'router', model: 'a/b' }
  expect(connections().choose({ model: 'router/a/b' })).toEqual(routed)
  expect(connections().choose(routed)).toEqual(routed)
  expect(connections({ model: 'router/a/b' }).choose({})).toEqual(routed)
  expect(() => connections().choose({ model: 'nope/a' })).toThrow('"nope": use one of deepseek, router')
  expect(() => connections().choose({ model: 'router/' })).toThrow('--model router/ID')
})

test('config merges over the built-in connection, and a bad key or address is named without being shown', () => {
  const flash = { connection: 'deepseek', model: 'deepseek-flash' }
  const smaller = connections({ connections: { deepseek: { models: { 'deepseek-flash': { contextWindow: 5 } } } } })
  expect(smaller.info(flash)).toMatchObject({ contextWindow: 5, images: true })
  expect(smaller.info({ ...flash, model: 'constructor' })).toEqual({})
  const keyFrom = DEEPSEEK_API_KEY =>
    new Keys({ home: temporaryFolder(), env: { DEEPSEEK_API_KEY } }).require('deepseek', smaller.entry('deepseek'))
  expect(keyFrom(' sk-1\r\n')).toBe('sk-1')
  expect(() => keyFrom('“sk-1”')).toThrow(/^DEEPSEEK_API_KEY holds[^1]*$/)
  for (const DEEPSEEK_BASE_URL of ['localhost:1', 'http://me:pw1@localhost']) {
    expect(() => connections({}, { DEEPSEEK_BASE_URL }).locate('deepseek')).toThrow(/^[^1]*DEEPSEEK_BASE_URL[^1]*$/)
  }
})

test('DeepSeek costs half outside weekday peak hours', () => {
  const times = ['21T00:59', '21T01:00', '21T04:00', '21T09:59', '21T10:00', '26T02:00']
  const { offPeak } = connections().entry('deepseek')
  expect(times.map(time => priceFactor(offPeak, new Date(`2026-12-${time}Z`)))).toEqual([0.5, 1, 0.5, 1, 0.5, 0.5])
})

test('text that only looks like the escape of half a pair is kept', async () => {
  const { messages } = await body({ messages: [user('\\ud83d \\\ude00 😀')] })
  expect(messages.at(-1).content).toBe('\\ud83d \\\ufffd 😀')
})

test('a long body shares its pieces with the one before, but not with a conversation that differs', () => {
  const items = Array.from({ length: 70 }, (_, number) => Buffer.from(`${number}`))
  const bodyOf = (list: Buffer[]) => encodeWithList({ model: 'm' }, 'list', list)
  const listIn = (list: Buffer[]) => JSON.parse(Buffer.concat(bodyOf(list)).toString()).list.map(String)
  for (const length of [0, 1, 31, 32, 33, 64, 70]) {
    expect(listIn(items.slice(0, length))).toEqual(items.slice(0, length).map(String))
  }
  expect(bodyOf(items)[2]).toBe(bodyOf(items.slice(0, 40))[2])
  expect(listIn([Buffer.from('-1'), ...items.slice(1)]).slice(0, 2)).toEqual(['-1', '1'])
})
