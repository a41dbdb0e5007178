import { request } from 'node:http'
import { text } from 'node:stream/consumers'
import { vi } from 'vitest'

export const PATIENCE = { timeout: 30_000 }

export const leakedCall = (name, parameter, value) =>
  `<｜DSML｜tool_calls>\n<｜DSML｜invoke name="${name}">\n<｜DSML｜parameter name="${parameter}" string="true">${value}</｜DSML｜parameter>\n</｜DSML｜invoke>\n</｜DSML｜tool_calls>`

/** `dscode bridge` on a free port, and a client of it. */
export async function startBridge(place, script, { args = [], env = {} } = {}) {
  const running = await place.start(['bridge', '--port', '0', ...args], { script, env })
  const url = await vi.waitFor(() => {
    const found = /http:\S+\/v1\n/.exec(running.output.stdout)?.[0].trim()
    if (!found) throw new Error(`The bridge has not started. ${running.output.stderr}`)
    return found
  }, PATIENCE)
  const token = place.read(`${place.home}/credentials-bridge`).trim()

  const open = (body, headers = {}) =>
    new Promise((resolve, reject) => {
      const options = { method: 'POST', headers: { authorization: `Bearer ${token}`, ...headers } }
      request(`${url}/responses`, options, resolve)
        .on('error', reject)
        .end(typeof body === 'string' ? body : JSON.stringify(body))
    })

  async function post(body, headers) {
    const response = await open(body, headers)
    return { status: response.statusCode, ...(await text(response).then(raw => ({ raw, body: JSON.parse(raw) }))) }
  }

  async function stream(body) {
    const raw = await text(await open({ ...body, stream: true }))
    const events = [...raw.matchAll(/^data: (.*)$/gm)].map(([, data]) => JSON.parse(data))
    return { raw, events, last: events.at(-1) }
  }

  const get = async path => (await fetch(`${url}/${path}`)).json()
  return { ...running, url, token, open, post, stream, get }
}
