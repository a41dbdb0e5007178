// A language server for `.fake` files, in which each line that starts with `bad` is an error. Its argument names a fault.
import { writeFileSync } from 'node:fs'
import { connect } from 'node:net'

const [fault] = process.argv.slice(2)
const started = Math.random().toString(36).slice(2)

function send(message) {
  const body = JSON.stringify({ jsonrpc: '2.0', ...message })
  process.stdout.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`)
}

function publish(uri, version, text) {
  const diagnostics = text.split('\n').flatMap((source, line) => {
    const range = { start: { line, character: 0 }, end: { line, character: 1 } }
    return source.startsWith('bad') ? { range, message: `${source} (server ${started})` } : []
  })
  send({ method: 'textDocument/publishDiagnostics', params: { uri, version, diagnostics } })
}

function receive({ id, method, params }) {
  if (id !== undefined) send({ id, result: method === 'initialize' ? { capabilities: {} } : null })
  if (method !== 'textDocument/didOpen') return
  const { uri, version, text } = params.textDocument
  if (text.includes('crash')) process.exit(3)
  if (text.includes('hang')) return
  if (text.includes('garbage')) return void process.stdout.write('Listening\r\n\r\n')
  publish(uri, fault === 'unversioned' ? undefined : version - 1, fault === 'unversioned' ? '' : 'bad, and stale')
  setTimeout(publish, 20, uri, fault === 'unversioned' ? undefined : version, text)
}

if (fault === 'busy') {
  try {
    writeFileSync('index.db', '')
  } catch {}
  const proxy = connect(Number(new URL(process.env.HTTP_PROXY).port), '127.0.0.1').on('error', () => {})
  proxy.write(`CONNECT ${process.argv[3]} HTTP/1.1\r\n\r\n`)
}

let buffer = Buffer.alloc(0)
process.stdin.on('data', chunk => {
  buffer = Buffer.concat([buffer, chunk])
  for (;;) {
    const [header, length] = /^Content-Length: (\d+)\r\n\r\n/.exec(buffer.toString('latin1', 0, 40)) ?? []
    if (!header || buffer.length < header.length + Number(length)) return
    receive(JSON.parse(buffer.subarray(header.length, header.length + Number(length))))
    buffer = buffer.subarray(header.length + Number(length))
  }
})
