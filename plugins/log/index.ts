import { closeSync, mkdirSync, openSync } from 'node:fs'
import { join } from 'node:path'
import { pino } from 'pino'
import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'

export default definePlugin({
  needs: ['secrets'],
  provides: ['log'],
  config: z.strictObject({
    /** The least severe messages that dscode's own log keeps. */
    level: z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info'),
  }),
  setup({ host, secrets, onDispose }, { level }) {
    const folder = join(host.home, 'logs')
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    const dest = join(folder, `${new Date().toISOString().slice(0, 10)}.log`)
    const descriptor = openSync(dest, 'a', 0o600)
    const file = pino.destination({ dest: descriptor, sync: true })
    // A log that cannot be written is no reason to stop the user's work.
    file.on('error', () => {})
    // A late line must not go to whichever file has the descriptor by then.
    let isClosed = false
    const hooks = { streamWrite: (line: string) => secrets.mask(line) }
    const log = pino(
      { level, hooks, base: { pid: process.pid } },
      { write: line => void (isClosed || file.write(line)) },
    )
    onDispose(() => {
      isClosed = true
      closeSync(descriptor)
    })
    return { log }
  },
})
