import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { onTestFinished } from 'vitest'
import { BIN, calls, type project, type RunOptions, says } from './project.ts'

/** A model that completes any goal at once. */
export const completes = ({ request }) =>
  request.messages.at(-1).role === 'tool'
    ? says('Done.')
    : calls('update_goal', { status: 'complete', reason: 'Done.' })

/** Starts the real service of a project's home, until the test ends. */
export async function startService(place: ReturnType<typeof project>, options: RunOptions = {}, flags: string[] = []) {
  const started = await place.run(['service', 'start', '--json', ...flags], options)
  if (started.code !== 0) throw new Error(started.stderr)
  onTestFinished(async () => {
    await promisify(execFile)(process.execPath, [BIN, 'service', 'stop'], { env: place.env })
  })
  return { pid: JSON.parse(started.stdout).pid as number, model: started.model }
}
