import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { pino } from 'pino'
import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'

export default definePlugin({
  needs: ['secrets'],
  provides: ['log'],
  config: z.strictObject({ level: z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info') }),
  setup({ host, secrets }, { level }) {
    const folder = join(host.home, 'logs')
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    const dest = join(folder, `${new Date().toISOString().slice(0, 10)}.log`)
    const file = pino.destination({ dest, sync: true, mode: 0o600 })
    // A log that cannot be written is no reason to stop the user's work.
    file.on('error', () => {})
    const hooks = { streamWrite: (line: string) => secrets.mask(line) }
    return { log: pino({ level, hooks, base: { pid: process.pid } }, file) }
  },
})
