import { spawn } from 'node:child_process'
import type { HostService } from '../../host/api.ts'
import { DscodeError } from '../../lib/errors.ts'
import { commandFile } from '../../lib/package-root.ts'

const STDERR_TAIL = 64_000

/** Starts a Host that outlives this process and its terminal. Resolves to the Host's id once it listens. */
export function spawnHost({ host, flags }: { host: HostService; flags: readonly string[] }): Promise<string> {
  // It starts in this process's folder, where relative paths in the flags mean what the user meant.
  const child = spawn(process.execPath, [commandFile, 'host', '--flags-on-stdin'], {
    detached: true,
    env: { ...process.env, DSCODE_HOME: host.home },
  })
  // Flags may hold secrets, and anyone on the machine can read a process's arguments.
  child.stdin.on('error', () => {}).end(JSON.stringify(flags))
  return new Promise((resolve, reject) => {
    let stdout = ''
    let stderr = ''
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      stderr = (stderr + text).slice(-STDERR_TAIL)
    })
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      stdout += text
      if (!stdout.endsWith('\n')) return
      child.off('close', onClose).unref()
      child.stdout.destroy()
      child.stderr.destroy()
      resolve(stdout.trim())
    })

    /** It has printed its warnings and then its error, as any command does. */
    function onClose(code: number | null, signal: string | null): void {
      const [other = '', ...problems] = stderr.split(/^dscode: /m).map(text => text.trim())
      const message = problems.pop() ?? `The Host ended as it started (${signal ?? `exit ${code}`}). ${other}`.trim()
      for (const warning of problems) host.warn(warning)
      reject(new DscodeError('HOST_FAILED', { message, exitCode: code || 1 }))
    }
    child.on('error', reject).on('close', onClose)
  })
}
