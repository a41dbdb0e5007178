import { oneLine } from '../../lib/terminal-text.ts'

const PROBE_MS = 10_000

/** What a program said when it failed, or nothing if it ran. */
export async function complaintOf(program: string, args: string[]): Promise<string | undefined> {
  const { execFile } = await import('node:child_process')
  return new Promise(resolve => {
    execFile(
      program,
      args,
      { cwd: '/', env: { PATH: process.env.PATH }, timeout: PROBE_MS },
      (error, _stdout, stderr) =>
        resolve(
          error ? oneLine(stderr || `it ended with ${error.signal ?? error.code}`, 300).replace(/\.$/, '') : undefined,
        ),
    )
  })
}

/** Empty if the program fails. */
export async function outputOf(program: string, args: string[]): Promise<string> {
  const { execFile } = await import('node:child_process')
  return new Promise(resolve => {
    execFile(program, args, { cwd: '/', env: {}, timeout: PROBE_MS }, (error, stdout) => resolve(error ? '' : stdout))
  })
}
