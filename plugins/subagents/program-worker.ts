import { homedir } from 'node:os'
import type { Readable } from 'node:stream'
import { pathOutside } from '../../kit/git.ts'
import type { Session } from '../sessions/api.ts'
import type { Program } from './config.ts'
import type { Dependencies } from './dependencies.ts'
import type { Worker } from './worker.ts'

const MAX_ANSWER = 1_000_000
const MAX_COMPLAINT = 2000

/** An external agent. Its task goes to its stdin, so that no word of it can pass for a flag. */
export function programWorker(deps: Dependencies, options: { parent: Session; cwd: string; program: Program }): Worker {
  const { parent, cwd, program } = options
  const passed = program.passEnv.flatMap(name => (process.env[name] === undefined ? [] : [[name, process.env[name]]]))
  const PATH = pathOutside([cwd, ...deps.permissions.paths(parent).writable])
  const env = { PATH, HOME: homedir(), ...Object.fromEntries(passed), ...program.env }
  return {
    sessionId: null,
    steer: () => false,
    async work({ text, signal: stop }) {
      const timeout = AbortSignal.timeout(Math.ceil(program.timeoutSeconds * 1000))
      const signal = AbortSignal.any([stop, timeout])
      const running = await deps.processes.start({
        argv: program.command,
        cwd,
        env,
        policy: 'host',
        stdin: 'pipe',
        signal,
      })
      running.stdin?.end(text)
      const output = Promise.all([endOf(running.stdout, MAX_ANSWER), endOf(running.stderr, MAX_COMPLAINT)])
      const exit = await running.exited
      await running.kill()
      const [answer, complaint] = await output
      if (exit.code === 0 && !signal.aborted) return { status: 'done', answer }
      if (stop.aborted) return { status: 'stopped', answer }
      const problem = timeout.aborted
        ? `It ran past its limit of ${program.timeoutSeconds} s.`
        : `It exited with ${exit.signal ?? `code ${exit.code}`}.`
      return { status: 'failed', answer: `${answer}\n${complaint}`, problem }
    },
  }
}

async function endOf(stream: Readable, limit: number): Promise<string> {
  let text = ''
  try {
    for await (const chunk of stream.setEncoding('utf8')) text = (text + chunk).slice(-limit)
  } catch {
    // The pipes of a process that was ended are torn down, and what it had said still counts.
  }
  return text
}
