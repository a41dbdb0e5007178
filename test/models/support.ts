import fc from 'fast-check'
import { onTestFinished } from 'vitest'
import { Assembler } from '../../plugins/models/chat/assembler.ts'
import { optionsFor } from '../../plugins/models/chat/options.ts'
import { config } from '../../plugins/models/config.ts'
import plugin from '../../plugins/models/index.ts'
import { startModel, temporaryFolder } from '../support/project.ts'

export const SEEDED = { seed: 20261226, numRuns: 200 }

export const TOOLS = [
  {
    name: 'read',
    description: 'Reads a file.',
    parameters: {
      type: 'object',
      properties: { path: { type: 'string' }, limit: { type: 'number' } },
      required: ['path'],
    },
  },
]

export const user = (text: string) => ({ role: 'user', content: [{ type: 'text', text }] })

export function request(fields = {}) {
  return { connection: 'local', model: 'm', system: 'Be brief.', tools: TOOLS, messages: [user('Hi')], ...fields }
}

/** The markup for one call. `marker` is what stands between `<` and a tag's name. */
export function dsml(name: string, args: object, marker = '｜DSML｜', wrapper = 'tool_calls') {
  const parameters = Object.entries(args).map(([key, value]) => {
    const isText = typeof value === 'string'
    return `<${marker}parameter name="${key}" string="${isText}">${isText ? value : JSON.stringify(value)}</${marker}parameter>`
  })
  const invoke = [`<${marker}invoke name="${name}">`, ...parameters, `</${marker}invoke>`]
  return (wrapper ? [`<${marker}${wrapper}>`, ...invoke, `</${marker}${wrapper}>`] : invoke).join('\n')
}

/** Every way to cut the text into pieces. */
export function piecesOf(text: string) {
  return fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 }).map(sizes => {
    const pieces = []
    for (let at = 0; at < text.length; at += pieces.at(-1).length) {
      pieces.push(text.slice(at, at + sizes[pieces.length % sizes.length]))
    }
    return pieces
  })
}

export const chunk = (delta: object, finish?: string) => ({ choices: [{ delta, finish_reason: finish ?? null }] })

export async function assemble(chunks: object[], { options = {}, sawDone = true } = {}) {
  const deltas = []
  const attempt = { connection: { options }, request: request(), onDelta: delta => deltas.push(delta), onProgress() {} }
  const assembler = new Assembler(attempt, await optionsFor(attempt))
  for (const each of chunks) {
    assembler.add(each)
    assembler.flush()
  }
  return { ...assembler.finish(sawDone), deltas }
}

/** The service alone, with a connection `local` to a scripted server, and a session that keeps what it is given. */
export async function service(script = [], { local = {}, ...settings } = {}) {
  const server = await startModel(script)
  const connections = { local: { baseUrl: server.url, ...local } }
  const secrets = { add() {}, mask: text => text }
  const { models } = await plugin.setup(
    { secrets, host: { home: temporaryFolder() }, onDispose: onTestFinished },
    config.parse({ retryDelaySeconds: 0, connections, ...settings }),
  )
  const [events, notices, deltas] = [[], [], []]
  const session = {
    id: 'session-1',
    settings: {},
    events: () => [],
    append: event => events.push(event),
    notify: ({ text }) => notices.push(text),
  }
  const ask = (fields = {}, extra = {}) =>
    models.ask({
      session,
      purpose: 'turn',
      request: request(fields),
      signal: new AbortController().signal,
      onDelta: delta => deltas.push(delta),
      ...extra,
    })
  return { models, server, ask, events, notices, deltas }
}

/** A step that answers with exactly these bytes. */
export const raw =
  (body: string, status = 200) =>
  ({ response }) =>
    void response.writeHead(status).end(body)

export const sse = (...events: unknown[]) =>
  events.map(event => `data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`).join('')
