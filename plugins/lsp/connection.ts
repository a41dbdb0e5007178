import { PassThrough } from 'node:stream'
import {
  createMessageConnection,
  type MessageConnection,
  StreamMessageReader,
  StreamMessageWriter,
} from 'vscode-jsonrpc/node'
import { within } from '../../lib/time.ts'
import type { RunningProcess } from '../processes/api.ts'

const MAX_MESSAGE_MEGABYTES = 32
const KEPT_STDERR = 2000
const DRAIN_MS = 100

/** JSON-RPC with a server's process. `onLost` hears why it can no longer be used. */
export function connect(
  { stdin, stdout, stderr, exited }: RunningProcess,
  onLost: (why: string) => void,
): MessageConnection {
  // The library takes a broken pipe badly, so it writes to one that cannot break.
  const outgoing = new PassThrough()
  if (stdin) outgoing.pipe(stdin.on('error', () => {}))
  const reader = new StreamMessageReader(stdout)
  // Its timer for half a message would keep the Host alive.
  reader.partialMessageTimeout = 0
  let unread = 0
  stdout.on('data', (chunk: Buffer) => {
    unread = chunk.includes('Content-Length') ? 0 : unread + chunk.length
    if (unread > MAX_MESSAGE_MEGABYTES * 2 ** 20) onLost(`sent a message of over ${MAX_MESSAGE_MEGABYTES} MB`)
  })
  let lastWords = ''
  stderr.setEncoding('utf8').on('data', text => {
    lastWords = (lastWords + text).slice(-KEPT_STDERR)
  })
  const ending = exited.then(async ({ code, signal }) => {
    await within(DRAIN_MS, new Promise(done => stderr.once('close', done)))
    const said = lastWords.trim().split('\n').slice(-3).join(' ')
    onLost(`${signal ? `was ended by ${signal}` : `exited with code ${code}`}${said && ` (${said})`}`)
  })
  ending.catch(() => onLost('was lost'))
  reader.onError(() => onLost('wrote something that is not the protocol'))
  return createMessageConnection(reader, new StreamMessageWriter(outgoing))
}
