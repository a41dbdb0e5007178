import { spawn } from 'node:child_process'
import { resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { DscodeError, messageOf } from '../../lib/errors.ts'
import { commandFile } from '../../lib/package-root.ts'
import { within } from '../../lib/time.ts'
import type { ServiceStatus } from './api.ts'
import { call, type Dependencies } from './call.ts'
import { ALREADY_RUNNING, livingClaim, status } from './claim.ts'

const PATIENCE_MS = 30_000
const POLL_MS = 25

/** The command line of the service itself. */
export function serviceCommand(patches: readonly string[]): [string, ...string[]] {
  const flags = patches.map(file => `--patch=${resolve(file)}`)
  return [process.execPath, commandFile, 'service', 'run', ...flags]
}

export async function start(deps: Dependencies, patches: readonly string[]): Promise<ServiceStatus> {
  let launched: Launched | undefined
  try {
    await until(deps, 'answer', async () => {
      if (launched?.failure) throw launched.failure
      if (livingClaim(deps.store)) return reaches(deps, 'service.ping')
      if (!launched || launched.hasEnded) launched = launch(deps.host.home, patches)
      return false
    })
  } finally {
    launched?.letGo()
  }
  return status(deps.store)
}

export async function stop(deps: Dependencies): Promise<boolean> {
  const claim = livingClaim(deps.store)
  if (!claim) return false
  await until(deps, 'stop', async () => {
    if (!deps.store.isHostAlive(claim.hostId)) return true
    // Asked each time, since one that is still starting does not listen yet.
    await reaches(deps, 'service.stop')
    return false
  })
  return true
}

async function reaches(deps: Dependencies, name: string): Promise<boolean> {
  const answered = call(deps, { name }).then(
    () => true,
    () => false,
  )
  return (await within(PATIENCE_MS, answered)) === true
}

async function until({ store }: Dependencies, verb: string, isDone: () => Promise<boolean>): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS
  while (!(await isDone())) {
    if (performance.now() > deadline) {
      const { pid } = status(store)
      const hint = `See "dscode service logs"${pid ? `, or end it with "kill -9 ${pid}"` : ''}.`
      throw new DscodeError('SERVICE_STUCK', {
        message: `The service did not ${verb} within ${PATIENCE_MS / 1000} s.`,
        hint,
      })
    }
    await sleep(POLL_MS)
  }
}

interface Launched {
  hasEnded: boolean
  failure?: DscodeError
  letGo(): void
}

function launch(home: string, patches: readonly string[]): Launched {
  const [program, ...args] = serviceCommand(patches)
  const env = { ...process.env, DSCODE_HOME: home }
  const child = spawn(program, args, { cwd: home, env, detached: true, stdio: ['ignore', 'ignore', 'pipe'] })
  const launched: Launched = {
    hasEnded: false,
    letGo() {
      child.stderr.destroy()
      child.unref()
    },
  }
  let stderr = ''
  const fail = (why: string): void => {
    launched.failure ??= new DscodeError('SERVICE_FAILED', { message: `The service did not start: ${why}` })
  }
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr += text
  })
  child.on('error', error => fail(messageOf(error)))
  child.on('close', (code, signal) => {
    launched.hasEnded = true
    // Another caller's service came first, and it will do as well.
    if (code !== ALREADY_RUNNING) fail(stderr.replace(/^dscode: /gm, '').trim() || `it ended (${signal ?? code}).`)
  })
  return launched
}
