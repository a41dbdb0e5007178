import { expect } from 'vitest'
import { endHostsAfterTest } from './hosts.ts'
import { calls, type project, type RunOptions, says } from './project.ts'

/** A model that completes any goal at once. */
export const completes = ({ request }) =>
  request.messages.at(-1).role === 'tool'
    ? says('Done.')
    : calls('update_goal', { status: 'complete', reason: 'Done.' })

/** Starts the real service of a project's home, until the test ends. */
export async function startService(place: ReturnType<typeof project>, options: RunOptions = {}, flags: string[] = []) {
  const started = await place.run(['service', 'start', '--json', ...flags], options)
  if (started.code !== 0) throw new Error(started.stderr)
  endHostsAfterTest(place)
  return { pid: JSON.parse(started.stdout).pid as number, model: started.model }
}

/** A sign-in link to the web page. `dscode web` starts the service if need be, and it runs until the test ends. */
export async function newLink(place: ReturnType<typeof project>, flags = ['--port', '0'], options: RunOptions = {}) {
  endHostsAfterTest(place)
  const { stdout, stderr, model } = await place.run(['web', '--no-open', '--json', ...flags], options)
  expect(stderr).toBe('')
  return { ...(JSON.parse(stdout) as { url: string; port: number }), model }
}
