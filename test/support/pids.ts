import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'

/** A zombie counts as dead: in a container, nobody may be there to collect it. */
export function isAlive(pid: number) {
  return /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim())
}

/** Waits until commands have written this many process ids to `pids` in the folder. Survivors end with the test. */
export async function recordedPids(folder: string, count: number) {
  const file = join(folder, 'pids')
  const read = () => (existsSync(file) ? (readFileSync(file, 'utf8').match(/\d+(?=\n)/g) ?? []).map(Number) : [])
  await expect.poll(() => read().length).toBe(count)
  const pids = read()
  onTestFinished(() => {
    for (const pid of pids.filter(isAlive)) process.kill(pid, 'SIGKILL')
  })
  return pids
}

export const allEnd = (pids: number[]) => expect.poll(() => pids.filter(isAlive)).toEqual([])

const SLEEPER = `sh -c 'echo $$ >> pids; exec sleep 300'`
const NEW_SESSION = `perl -MPOSIX -e 'setsid; exec @ARGV'`

/** Leaves five children behind, each hard to find or to end in its own way. Each adds its id to `pids`. */
export const STRAYS = [
  `${SLEEPER} &`,
  `(trap '' TERM; ${SLEEPER}) &`,
  `(${NEW_SESSION} ${SLEEPER} &)`,
  `(env -i PATH="$PATH" ${SLEEPER} &)`,
  `(${NEW_SESSION} env -i PATH="$PATH" ${SLEEPER}; :) &`,
].join('\n')
