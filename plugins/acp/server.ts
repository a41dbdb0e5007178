import { Readable } from 'node:stream'
import * as acp from '@agentclientprotocol/sdk'
import { codeOf, messageOf } from '../../lib/errors.ts'
import { isNestingError, isTooDeep, nestingError } from '../../lib/nesting.ts'
import { plainText } from '../../lib/terminal-text.ts'
import manifest from '../../package.json' with { type: 'json' }
import type { Dependencies } from './dependencies.ts'
import { MODE } from './pickers.ts'
import { Threads } from './threads.ts'

const INTERNAL_ERROR = -32603
const INVALID_PARAMS = -32602
const ERROR_CODES: Record<string, number> = {
  MODEL_KEY: -32000,
  SESSION_UNKNOWN: -32002,
  USAGE: INVALID_PARAMS,
  FOLDER_MISSING: INVALID_PARAMS,
  IMAGE_FORMAT: INVALID_PARAMS,
  IMAGE_TOO_LARGE: INVALID_PARAMS,
}
const LOGIN: acp.AuthMethod = {
  type: 'terminal',
  id: 'init',
  name: 'Set up a provider',
  description: 'Choose a provider and enter its API key.',
  args: ['--login'],
}

/** Serves one editor, until it closes stdin. Work in progress then goes on, as when any client leaves. */
export async function serve(deps: Dependencies): Promise<void> {
  const { host } = deps
  const warn = (text: string): void => void process.stderr.write(`dscode: ${plainText(text)}\n`)
  host.warnings.forEach(warn)
  host.hooks.warning.tap('acp', warn)
  if (process.stdin.isTTY) warn('This command is for an editor to start; see docs/editors.md. Ctrl+D leaves.')

  const output = new WritableStream<Uint8Array>({ write: line => host.stdout.write(Buffer.from(line).toString()) })
  const input = Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>
  const threads = new Threads(deps, () => connection)
  const { readable, writable } = acp.ndJsonStream(output, input)
  const stream = { readable: readable.pipeThrough(shallowMessages()), writable }
  const connection: acp.AgentConnection = routes(deps, threads).connect(stream)
  await connection.closed
  const { reason } = connection.signal
  if (reason instanceof acp.MessageTooLargeError || isNestingError(reason)) throw reason
}

function shallowMessages(): TransformStream<acp.AnyMessage, acp.AnyMessage> {
  return new TransformStream({
    transform(message, output) {
      if (isTooDeep(message)) throw nestingError("The editor's message")
      output.enqueue(message)
    },
  })
}

function routes({ history }: Dependencies, threads: Threads): acp.AgentApp {
  return acp
    .agent({ name: 'dscode' })
    .onRequest('initialize', ({ params: { clientCapabilities } }) => {
      threads.hasForms = Boolean(clientCapabilities?.elicitation?.form)
      return {
        protocolVersion: acp.PROTOCOL_VERSION,
        agentInfo: { name: 'dscode', version: manifest.version },
        authMethods: clientCapabilities?.auth?.terminal ? [LOGIN] : [],
        agentCapabilities: {
          loadSession: true,
          promptCapabilities: { image: true, embeddedContext: true },
          mcpCapabilities: { http: true, sse: true },
          sessionCapabilities: { resume: {}, close: {}, ...(history && { list: {} }) },
        },
      }
    })
    .onRequest('session/new', ({ params }) => explained(() => threads.create(params)))
    .onRequest('session/load', ({ params }) => explained(() => threads.reopen(params, { replay: true })))
    .onRequest('session/resume', ({ params }) => explained(() => threads.reopen(params, { replay: false })))
    .onRequest('session/list', ({ params }) => explained(() => threads.list(params)))
    .onRequest('session/close', ({ params }) => explained(() => threads.close(params.sessionId)))
    .onRequest('session/prompt', ({ params: { sessionId, prompt }, signal }) =>
      explained(async () => ({ stopReason: await threads.get(sessionId).prompt(prompt, signal) })),
    )
    .onRequest('session/set_mode', ({ params: { sessionId, modeId } }) =>
      explained(async () => void (await threads.get(sessionId).pick({ id: MODE, value: modeId }))),
    )
    .onRequest('session/set_config_option', ({ params: { sessionId, configId, value } }) =>
      explained(async () => ({ configOptions: await threads.get(sessionId).pick({ id: configId, value }) })),
    )
    .onNotification('session/cancel', ({ params }) => threads.find(params.sessionId)?.cancel())
}

/** Editors show an error's message, and the SDK would replace ours with "Internal error". */
async function explained<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work()
  } catch (error) {
    throw new acp.RequestError(ERROR_CODES[codeOf(error) ?? ''] ?? INTERNAL_ERROR, messageOf(error))
  }
}
