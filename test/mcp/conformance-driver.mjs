// What the conformance suite runs as its client. It speaks no MCP: it plays the user, the browser and the model.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { createAgent } from '../../dist/sdk-agent.js'
import { scriptedModel } from '../../dist/sdk-testing.js'

const { MCP_CONFORMANCE_SCENARIO: scenario, MCP_CONFORMANCE_CONTEXT = '{}', DSCODE_HOME: home } = process.env
const context = JSON.parse(MCP_CONFORMANCE_CONTEXT)
const PREFIX = 'mcp__s__'
const ARGUMENTS = { add_numbers: { a: 2, b: 3 }, valid_tool: { region: 'west' } }

async function login() {
  const command = join(import.meta.dirname, '../../bin/dscode.cjs')
  const child = spawn(process.execPath, [command, 'mcp', 'login', 's', '--no-browser'])
  let said = ''
  child.stdout.on('data', text => (said += text))
  createInterface({ input: child.stderr }).on('line', line => {
    if (line.startsWith('http://')) fetch(line).catch(() => child.kill())
    else said += line
  })
  const [code] = await once(child, 'close')
  console.error(said)
  return { ok: code === 0, said }
}

function callsFor({ tools }) {
  const offered = tools.map(tool => tool.function).filter(({ name }) => name.startsWith(PREFIX))
  const wanted = context.toolCalls ?? offered.map(({ name }) => ({ name: name.slice(PREFIX.length) }))
  const echoed = { schema: offered.find(({ name }) => name.endsWith('2020_12_tool'))?.parameters }
  return wanted.map(({ name, arguments: given }) => ({
    name: PREFIX + name,
    arguments: given ?? ARGUMENTS[name] ?? (name === 'json_schema_echo' ? echoed : {}),
  }))
}

/** One turn, in which the model calls every tool and the user takes each question's first answer. */
async function turn() {
  const reply = ({ request, index }) => {
    const calls = index === 0 ? callsFor(request) : []
    return calls.length > 0 ? { calls } : { text: 'Done.' }
  }
  const model = await scriptedModel([reply, reply])
  process.env.DEEPSEEK_BASE_URL = model.url
  const agent = await createAgent({
    trust: true,
    patches: [{ id: 'mcp', config: { waitSeconds: 60, maxSchemaBytes: 100_000 } }],
    onQuestion: ({ kind, options }) => (kind === 'text' ? [''] : [options[0].label]),
  })
  let said = ''
  await agent.run({ prompt: 'Go.', onEvent: record => (said += `${JSON.stringify(record)}\n`) })
  await agent.close()
  await model.close()
  console.error(said)
  return { said }
}

const oauth = {
  clientId: context.client_id,
  clientSecret: context.client_secret,
  // Only a name: nothing fetches it.
  clientMetadataUrl: scenario === 'auth/basic-cimd' ? 'https://conformance-test.local/client-metadata.json' : undefined,
}
mkdirSync(home, { recursive: true })
writeFileSync(join(home, 'mcp.json'), JSON.stringify({ s: { url: process.argv.at(-1), approval: 'auto', oauth } }))

// The user signs in, and does so once more if dscode asks for that.
for (let round = 0; round < 2; round++) {
  const signedIn = scenario.startsWith('auth/') ? await login() : { ok: true }
  const { said } = signedIn.ok ? await turn() : signedIn
  if (!said.includes('dscode mcp login')) break
}
