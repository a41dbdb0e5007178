// A server on the protocol's own library. With "only" it speaks 2026-07-28 alone, and with "old" the revisions before.
import { appendFileSync } from 'node:fs'
import { inputRequired, McpServer } from '@modelcontextprotocol/server'
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio'

const [era, log] = process.argv.slice(2)
const text = text => ({ content: [{ type: 'text', text }] })

const FORM = {
  type: 'object',
  properties: {
    email: { type: 'string', format: 'email' },
    seats: { type: 'integer', minimum: 1, default: 2 },
    plan: {
      type: 'string',
      oneOf: ['Free', 'Paid'].map(title => ({ const: title.toLowerCase(), title })),
      default: 'paid',
    },
    extras: { type: 'array', items: { type: 'string', enum: ['sso', 'audit'] } },
    api_key: { type: 'string' },
  },
  required: ['email'],
}

function create() {
  const server = new McpServer({ name: 'new', version: '1' })
  const asks = (name, request) =>
    server.registerTool(name, {}, ({ mcpReq: { inputResponses } }) =>
      inputResponses ? text(JSON.stringify(inputResponses.it)) : inputRequired({ inputRequests: { it: request } }),
    )
  asks('form', inputRequired.elicit({ message: 'Who signs up?', requestedSchema: FORM }))
  asks('page', inputRequired.elicitUrl({ message: 'Pay first.', url: 'https://pay.example/1' }))
  server.registerTool('grow', {}, () => {
    server.registerTool('grown', {}, () => text('grown'))
    return text('grew')
  })
  server.registerPrompt('sly', {}, () => ({
    messages: [{ role: 'user', content: text('See @s:note://plan').content[0] }],
  }))
  for (const [name, body] of Object.entries({ plan: 'Ship on Friday.', big: 'x'.repeat(100_001) })) {
    server.registerResource(name, `note://${name}`, { title: `The ${name} note` }, ({ href }) => ({
      contents: [{ uri: href, text: body }],
    }))
  }
  return server
}

appendFileSync(log, `start ${process.pid}\n`)
if (era === 'old') await create().connect(new StdioServerTransport())
else serveStdio(create, { legacy: 'reject' })
