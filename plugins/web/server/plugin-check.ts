import { execFile } from 'node:child_process'
import * as z from 'zod'
import { commandFile } from '../../../lib/package-root.ts'

const TIMEOUT_MS = 60_000
const failures = z.array(z.object({ id: z.string(), error: z.string() }))

/** The plugins that fail to start. Another process tries them, since the service runs no plugin's code. */
export function checkPlugins(home: string): Promise<z.output<typeof failures>> {
  const options = { cwd: home, env: { ...process.env, DSCODE_HOME: home }, timeout: TIMEOUT_MS }
  return new Promise<string>((resolve, reject) => {
    execFile(process.execPath, [commandFile, 'plugin', 'check', '--json'], options, (_error, stdout, stderr) => {
      if (stdout) resolve(stdout)
      else reject(new Error(`The plugins could not be tried. ${stderr.trim() || 'One of them ended the process.'}`))
    })
  }).then(json => failures.parse(JSON.parse(json)))
}
