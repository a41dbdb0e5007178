// A stdio server that misbehaves to order. It reads a JSON spec, and logs what it hears beside that file.
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { createInterface } from 'node:readline'

const file = process.argv[2]
const spec = JSON.parse(readFileSync(file, 'utf8'))
const log = text => appendFileSync(`${file}.log`, `${text}\n`)
const send = message => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }))
const text = value => ({ content: [{ type: 'text', text: value }] })
const PAGE = 7

const tools = {
  crash() {
    console.error('out of widgets')
    process.exit(3)
  },
  hang: () => new Promise(() => {}),
  env: () => text(JSON.stringify(process.env)),
  write({ path }) {
    writeFileSync(path, 'x')
    return text('written')
  },
  grow() {
    spec.tools.push({ name: 'grown' })
    send({ method: 'notifications/tools/list_changed' })
    return text('grew')
  },
}

const methods = {
  async initialize({ protocolVersion }) {
    while (spec.waitsFor && !existsSync(spec.waitsFor)) await new Promise(done => setTimeout(done, 20))
    const [capabilities, serverInfo] = [{ tools: { listChanged: true } }, { name: 't', version: '1' }]
    return { protocolVersion, capabilities, serverInfo, instructions: spec.instructions }
  },
  'tools/list'({ cursor = 0 }) {
    const end = Number(cursor) + PAGE
    const page = spec.tools.slice(Number(cursor), end).map(tool => ({ inputSchema: { type: 'object' }, ...tool }))
    return { tools: page, nextCursor: end < spec.tools.length ? String(end) : undefined }
  },
  'tools/call': ({ name, arguments: args }) => tools[name]?.(args) ?? text(`${name} ${JSON.stringify(args)}`),
}

log(`start ${process.pid}`)
console.log('A line of logging, where only messages belong.')
if (spec.stubborn) {
  process.on('SIGTERM', () => {})
  setInterval(() => {}, 1000)
}
createInterface({ input: process.stdin }).on('line', async line => {
  const { id, method, params = {} } = JSON.parse(line)
  log(`${method} ${params.name ?? ''}`.trim())
  if (id === undefined) return
  try {
    send({ id, result: await methods[method](params) })
  } catch (error) {
    send({ id, error: { code: -32603, message: error.message } })
  }
})
