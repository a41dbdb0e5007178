import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { onTestFinished, vi } from 'vitest'
import { createHost, startHost } from '../../launch/start.ts'
import type { ScriptStep } from '../../sdk/scripted-model.ts'
import { allEnd } from './pids.ts'
import { type project, startModel } from './project.ts'

type Project = ReturnType<typeof project>

export const PATIENCE = { timeout: 20_000, interval: 20 }

/** The process ids of the Hosts that listen in a project's home. */
export function listeningHosts({ home }: Project) {
  const run = join(home, 'run')
  const names = existsSync(run) ? readdirSync(run) : []
  return names.filter(name => name.endsWith('.sock')).map(name => Number.parseInt(name, 10))
}

export function isRunning(pid: number) {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}

/** Ends, when the test does, the detached Hosts that it has left in its temporary home. */
export function endHostsAfterTest(place: Project) {
  onTestFinished(async () => {
    const pids = listeningHosts(place).filter(isRunning)
    for (const pid of pids) process.kill(pid, 'SIGTERM')
    // A Host still writes to the home after it has closed its socket.
    await allEnd(pids)
  })
}

/** The `hosts` service in the test's own process. The Hosts that it starts are the built command. */
export async function remoteClient(place: Project, script: ScriptStep | ScriptStep[] = []) {
  const model = await startModel(script)
  for (const [name, value] of Object.entries({ ...place.env, DEEPSEEK_BASE_URL: model.url })) vi.stubEnv(name, value)
  const host = createHost({
    home: place.home,
    stdout: { write() {}, isTerminal: false },
    importModule: name => import(name),
  })
  await startHost(host, { folder: place.cwd, services: ['hosts'] })
  onTestFinished(async () => {
    vi.unstubAllEnvs()
    await host.stop({ code: 0 })
  })
  endHostsAfterTest(place)
  return { hosts: host.service('hosts'), host, model }
}
