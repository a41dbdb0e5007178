import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync, readlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'

/** A zombie counts as dead: in a container, nobody may be there to collect it. */
export function isAlive(pid: number) {
  if (process.platform === 'linux') return /^State:\s+[^ZX\s]/m.test(statusOf(pid))
  return /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim())
}

function statusOf(pid: number) {
  try {
    return readFileSync(`/proc/${pid}/status`, 'utf8')
  } catch {
    return ''
  }
}

function tryReadlink(path: string) {
  try {
    return readlinkSync(path)
  } catch {
    return ''
  }
}

/** Waits until commands have written this many process ids to `pids` in the folder. Survivors end with the test. */
export async function recordedPids(folder: string, count: number) {
  const file = join(folder, 'pids')
  const read = () => (existsSync(file) ? (readFileSync(file, 'utf8').match(/\d+(?=\n)/g) ?? []).map(Number) : [])
  await expect.poll(() => read().length).toBe(count)
  const pids = read()
  // A sandbox numbers its processes itself, and out here those ids are strangers', who must never be signalled.
  const isOurs = (pid: number) => !existsSync('/proc') || tryReadlink(`/proc/${pid}/cwd`).startsWith(folder)
  const strangers = pids.filter(pid => !isOurs(pid) && isAlive(pid))
  if (strangers.length > 0) throw new Error('These ids come from a sandbox. Run with --sandbox external.')
  onTestFinished(() => {
    for (const pid of pids.filter(isOurs).filter(isAlive)) process.kill(pid, 'SIGKILL')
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
