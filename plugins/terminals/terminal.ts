import { realpathSync } from 'node:fs'
import { join } from 'node:path'
import { Writable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import { within } from '../../lib/time.ts'
import type { Processes } from '../processes/api.ts'
import type { Terminal, Terminals } from './api.ts'
import type { Files } from './files.ts'
import { Screen } from './screen.ts'

/** A program that has shown a prompt and then nothing for this long is taken to wait. */
const QUIET_MS = 250
const LOOK_MS = 25
/** How long to wait for output after the exit, when a child keeps the pipes open. */
const DRAIN_MS = 2000

export async function startTerminal(
  processes: Processes,
  { relay, scope }: Files,
  request: Parameters<Terminals['start']>[0],
): Promise<Terminal> {
  // They are meant for the program, and could break the relay.
  const { NODE_OPTIONS = '', ...env } = request.env ?? processes.environment(request.session)
  const argv = [realpathSync(process.execPath), relay, join(scope, 'node-pty'), NODE_OPTIONS, ...request.argv]
  const running = await processes.start({ ...request, argv, env, stdin: 'pipe' })
  const screen = new Screen(reply => running.stdin?.write(reply))
  let drawnAt: number | undefined
  let hasExited = false
  /** The last keys only added to a line, so no new prompt is to come. */
  let isMidLine = false

  function write(bytes: Buffer, _encoding: string, done: () => void): void {
    screen.draw(bytes, () => {
      drawnAt = performance.now()
      done()
    })
  }

  const drawn = Promise.allSettled(
    [running.stdout, running.stderr].map(from => pipeline(from, new Writable({ write }))),
  )
  const exited = running.exited.then(async exit => {
    await within(DRAIN_MS, drawn)
    hasExited = true
    return exit
  })
  const isWaiting = (): boolean =>
    drawnAt !== undefined && performance.now() - drawnAt > QUIET_MS && (isMidLine || screen.showsPrompt)

  return {
    exited,
    kill: () => running.kill(),
    look: () => screen.look(),
    peek: () => screen.peek(),
    type(keys) {
      if (keys) drawnAt = undefined
      isMidLine = /[^\p{Cc}]$/u.test(keys)
      running.stdin?.write(keys.replace(/\r?\n/g, '\r'))
    },
    async prompted(signal) {
      while (!hasExited && !isWaiting() && !signal.aborted) await sleep(LOOK_MS)
      isMidLine = false
    },
  }
}
