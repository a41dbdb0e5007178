import { execFileSync, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { text } from 'node:stream/consumers'
import type { Command } from '../peers.ts'
import type { Place } from './place.ts'

export interface TimedRun {
  ms: number
  /** The largest single process, of the command and the descendants that it waited for. Absent without GNU time. */
  peakMb?: number
  stdout: string
  stderr: string
}

const TIMEOUT_MS = 600_000
const PEAK_FORMAT = 'peak-kb=%M'
const gnuTime = ['time', 'gtime'].find(name => spawnSync(name, ['-f', PEAK_FORMAT, 'true']).status === 0)

/** Runs a command to its end with a closed stdin. Throws unless it exits 0. */
export async function timedRun(command: Command, { cwd, env }: Pick<Place, 'cwd' | 'env'>): Promise<TimedRun> {
  const [program, ...args]: Command = gnuTime ? [gnuTime, '-f', PEAK_FORMAT, ...command] : command
  const started = performance.now()
  // In a group of its own, since a signal to `time` alone would leave the command running.
  const child = spawn(program, args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'], detached: true })
  const stop = (): void => void (child.pid && process.kill(-child.pid, 'SIGKILL'))
  const timer = setTimeout(stop, TIMEOUT_MS)
  process.prependOnceListener('exit', stop)
  const exited = once(child, 'exit')
    .then(([code, signal]) => ({ status: code ?? signal, ms: performance.now() - started }))
    .finally(() => {
      clearTimeout(timer)
      process.off('exit', stop)
    })
  const [{ status, ms }, stdout, stderr] = await Promise.all([exited, text(child.stdout), text(child.stderr)])
  if (status !== 0) throw new Error(`${command.join(' ')} ended with ${status}:\n${stderr.slice(-2000)}`)
  const peakKb = /peak-kb=(\d+)\n$/.exec(stderr)?.[1]
  return { ms, peakMb: peakKb ? Number(peakKb) / 1024 : undefined, stdout, stderr }
}

/** Of the values that are present. */
export function median(values: (number | undefined)[]): number | undefined {
  const sorted = values.filter(value => value !== undefined).sort((a, b) => a - b)
  const middle = (sorted.length - 1) / 2
  const [low, high] = [sorted[Math.floor(middle)], sorted[Math.ceil(middle)]]
  return low === undefined || high === undefined ? undefined : (low + high) / 2
}

/** On Linux. Children count once they have been waited for. */
export function cpuSeconds(pid: number, { withChildren = false } = {}): number {
  const ticks = readFileSync(`/proc/${pid}/stat`, 'utf8')
    .replace(/^.*\) /s, '')
    .split(' ')
    .slice(11, withChildren ? 15 : 13)
    .reduce((sum, field) => sum + Number(field), 0)
  return ticks / Number(execFileSync('getconf', ['CLK_TCK'], { encoding: 'utf8' }))
}

export function residentMegabytes(pid: number): number {
  return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024
}
