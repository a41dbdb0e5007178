import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { onTestFinished } from 'vitest'
import { BIN, type project, type RunOptions } from './project.ts'

/** Starts the real service of a project's home, until the test ends. */
export async function startService(place: ReturnType<typeof project>, options: RunOptions = {}, flags: string[] = []) {
  const started = await place.run(['service', 'start', '--json', ...flags], options)
  if (started.code !== 0) throw new Error(started.stderr)
  onTestFinished(async () => {
    await promisify(execFile)(process.execPath, [BIN, 'service', 'stop'], { env: place.env })
  })
  return { pid: JSON.parse(started.stdout).pid as number, model: started.model }
}
