import { execFileSync, spawn } from 'node:child_process'
import { request } from 'node:http'
import { median } from '../measure.ts'
import type { Row, Scenario, Seat } from '../scenario.ts'

const FIRST_TOKEN = 'first-token'
const WARM_UPS = 20
const REQUESTS_PER_RUN = 30
/** Codex's first request is about 40 KB, and each step adds a call and its output. */
const CASES = [
  { label: 'first request', steps: 0 },
  { label: 'after 50 steps', steps: 50 },
]

function requestBody(steps: number): Buffer {
  const filler = (bytes: number): string => 'lorem ipsum\n'.repeat(bytes / 12)
  const parameters = { type: 'object', properties: { cmd: { type: 'string', description: filler(600) } } }
  const tools = Array.from({ length: 12 }, (_, index) => {
    return { type: 'function', name: `tool_${index}`, description: filler(1200), parameters }
  })
  const history = Array.from({ length: steps }, (_, index) => [
    { type: 'function_call', call_id: `call_${index}`, name: 'tool_0', arguments: '{"cmd":"ls"}' },
    { type: 'function_call_output', call_id: `call_${index}`, output: filler(1200) },
  ])
  const input = [{ role: 'developer', content: filler(18_000) }, { role: 'user', content: 'Go.' }, ...history.flat()]
  return Buffer.from(JSON.stringify({ model: 'deepseek-flash', stream: true, tools, input }))
}

function timeFirstToken(seat: Seat, url: string, token: string, body: Buffer): Promise<number> {
  seat.model.play([{ deltas: [FIRST_TOKEN] }])
  return new Promise((resolve, reject) => {
    const started = performance.now()
    const sent = request(url, { method: 'POST', headers: { authorization: `Bearer ${token}` } }, response => {
      let ms: number | undefined
      response.on('data', chunk => {
        if (chunk.includes(FIRST_TOKEN)) ms ??= performance.now() - started
      })
      response.on('end', () => (ms === undefined ? reject(new Error(`${url} sent no token`)) : resolve(ms)))
    })
    sent.on('error', reject).end(body)
  })
}

async function measure(seat: Seat, bridgeUrl: string, runs: number): Promise<Row[]> {
  const [program, ...args] = seat.command
  const token = execFileSync(program, [...args, 'bridge', 'token'], { env: seat.env, encoding: 'utf8' }).trim()
  const rows: Row[] = []
  for (const { label, steps } of CASES) {
    const body = requestBody(steps)
    const added: number[] = []
    for (let count = 0; count < WARM_UPS + runs * REQUESTS_PER_RUN; count++) {
      const direct = await timeFirstToken(seat, `${seat.model.url}/chat/completions`, token, body)
      added.push((await timeFirstToken(seat, `${bridgeUrl}/responses`, token, body)) - direct)
    }
    const values = { dscode: median(added.slice(WARM_UPS)) }
    rows.push({ label: `${label}, ${Math.round(body.length / 1000)} KB`, unit: 'ms', values })
  }
  return rows
}

export default {
  title: 'Time that the bridge adds to the first token',
  async run({ contestants, runs, seat: takeSeat }) {
    const dscode = contestants.find(({ name }) => name === 'dscode')
    if (!dscode) return []
    const seat = await takeSeat(dscode)
    const [program, ...args] = seat.command
    const bridge = spawn(program, [...args, 'bridge', '--port', '0'], { cwd: seat.cwd, env: seat.env })
    const closed = new Promise(resolve => bridge.on('close', resolve))
    try {
      const said = await Promise.race([closed, new Promise(resolve => bridge.stdout.once('data', resolve))])
      const url = /http:\S+/.exec(String(said))?.[0]
      if (!url) throw new Error('the bridge did not start')
      return await measure(seat, url, runs)
    } finally {
      bridge.kill()
      await closed
    }
  },
} satisfies Scenario
