import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { managed } from '../packages/support.ts'
import { NO_SNAPSHOTS } from '../rewind/support.ts'
import { ROOT } from '../support/project.ts'

export const real = (name: string) => join(ROOT, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`)
export const node = (...args: string[]) => ({ command: process.execPath, args })
export const named = (...names: string[]) => names.map(name => ({ name }))
export const call = (name: string, args = {}) => ({ name, arguments: args })
export const offered = request => request.tools.map(tool => tool.function.name).filter(name => name.startsWith('mcp'))

export function mcpProject() {
  const p = managed({ 'server.mjs': readFileSync(join(import.meta.dirname, 'server.mjs')) })
  const log = (name: string) => (p.exists(`${name}.json.log`) ? p.read(`${name}.json.log`).trim().split('\n') : [])
  /** A loaded machine may take long to start a server. */
  const waiting = (waitSeconds = 60) =>
    p.patch([{ id: 'mcp', config: { waitSeconds } }, NO_SNAPSHOTS], `wait-${waitSeconds}.json`)
  return {
    ...p,
    log,
    waiting,
    pids: (name: string) => log(name).flatMap(line => (line.startsWith('start') ? Number(line.slice(6)) : [])),
    /** Writes the spec for server.mjs, and returns the entry that runs it. */
    server: (name: string, spec) => node(join(p.cwd, 'server.mjs'), p.write(`${name}.json`, JSON.stringify(spec))),
    configure: (mcpServers, more = {}) => p.write(join(p.home, 'mcp.json'), JSON.stringify({ mcpServers, ...more })),
    /** One turn in which nobody approves anything. */
    unattended: (script, args: string[] = [], options = {}) =>
      p.run(['exec', '--json', '--trust', ...waiting(), ...args, 'Go.'], { script, ...options }),
  }
}
