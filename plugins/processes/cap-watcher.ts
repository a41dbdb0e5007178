import { listProcesses, membersOf, type ProcessEntry, readProc, trySignal } from '../../lib/process-tree.ts'
import type { Caps, RunningProcess } from './api.ts'
import { field, threadsOnMachine } from './caps.ts'

const LOOK_MS = 250
/** How often to find out which commands have nothing left to watch. */
const SWEEP_MS = 10_000
/** On a machine so busy that every look is a count, counting takes at most a twentieth of the time. */
const REST_FACTOR = 20
const MAX_REST_MS = 2000
const MARKS = /(?<=\0)DSCODE_OWNER_\w+=\d+/g

interface Watched {
  hasExited: boolean
  onEnded(why: string): void
  kill(): Promise<void>
}

/**
 * Ends a command whose processes together pass a cap. It measures them from /proc, as the kernel has no such limit for
 * an ordinary user: RLIMIT_AS and RLIMIT_DATA count what a JVM or a sanitizer only reserves, and for each process alone.
 */
export class CapWatcher {
  readonly #caps: Caps
  readonly #byMark = new Map<string, Watched>()
  #timer: NodeJS.Timeout | undefined
  #countedAt = performance.now()

  constructor(caps: Caps) {
    this.#caps = caps
  }

  /** `tell` hears of an ending even if the first process had exited before it, when no exit can say so any more. */
  watch(running: RunningProcess, tell: (why: string) => void): RunningProcess {
    const { mark } = running
    // A launcher may have started it through this service.
    if (!mark || this.#byMark.has(mark)) return running
    let overCap: string | undefined
    const watched: Watched = {
      hasExited: false,
      kill: () => running.kill(),
      onEnded(why) {
        overCap = why
        tell(why)
      },
    }
    this.#byMark.set(mark, watched)
    this.#lookAfter(LOOK_MS)
    const exited = running.exited.then(exit => {
      watched.hasExited = true
      if (running.hasLeftNothing?.()) this.#byMark.delete(mark)
      return overCap ? { ...exit, overCap } : exit
    })
    return { ...running, exited, kill: watched.kill }
  }

  close(): void {
    clearTimeout(this.#timer)
  }

  #lookAfter(ms: number): void {
    this.#timer ??= setTimeout(() => this.#look(), ms).unref()
  }

  #look(): void {
    this.#timer = undefined
    const started = performance.now()
    const isSweepDue = started - this.#countedAt > SWEEP_MS && [...this.#byMark.values()].some(each => each.hasExited)
    if (isSweepDue || isMachineOver(this.#caps)) this.#count()
    const rest = Math.min(REST_FACTOR * (performance.now() - started), MAX_REST_MS)
    if (this.#byMark.size > 0) this.#lookAfter(Math.max(LOOK_MS, rest))
  }

  #count(): void {
    this.#countedAt = performance.now()
    const table = listProcesses() ?? []
    const present = new Set(table.flatMap(({ environment }) => environment.match(MARKS) ?? []))
    for (const [mark, watched] of this.#byMark) {
      const members = present.has(mark) ? bearersOf(mark, table) : []
      const why = excessOf(members, this.#caps)
      if (why || (watched.hasExited && members.length === 0)) this.#byMark.delete(mark)
      if (!why) continue
      killAtOnce(members, table)
      // For what they started since the count.
      void watched.kill()
      watched.onEnded(why)
    }
  }
}

/** While the whole machine is below the caps, so is every command, and two small reads show that. */
function isMachineOver({ maxMemoryMb, maxProcesses }: Caps): boolean {
  const info = readProc('meminfo')
  const usedKb = sumOf(info, ['AnonPages', 'Shmem', 'SwapTotal']) - field(info, 'SwapFree')
  return usedKb > maxMemoryMb * 1024 || threadsOnMachine() > maxProcesses
}

function bearersOf(mark: string, table: ProcessEntry[]): ProcessEntry[] {
  const [variable = '', value = ''] = mark.split('=')
  const pids = membersOf(table, { groups: [], variable, values: new Set([value]) }, new Set())
  return table.filter(({ pid }) => pids.has(pid))
}

function excessOf(members: ProcessEntry[], { maxMemoryMb, maxProcesses }: Caps): string | undefined {
  const raise = (key: string): string => `the limit for one command (the user can raise processes.${key})`
  if (members.reduce((sum, { threads = 1 }) => sum + threads, 0) > maxProcesses) {
    return `it ran more than ${maxProcesses} processes and threads, ${raise('maxProcesses')}`
  }
  const isOver = (kbOf: (pid: number) => number): boolean =>
    members.reduce((sum, { pid }) => sum + kbOf(pid), 0) > maxMemoryMb * 1024
  if (!isOver(heldKb) || !isOver(ownShareKb)) return undefined
  return `it used more than ${maxMemoryMb} MB of memory, ${raise('maxMemoryMb')}`
}

/** Without mapped files, which the kernel can drop. Forked processes each count all the pages that they share. */
function heldKb(pid: number): number {
  return sumOf(readProc(`${pid}/status`), ['RssAnon', 'RssShmem', 'VmSwap'])
}

/** Exact, but the kernel walks every page for it. Before Linux 5.3 it is not given. */
function ownShareKb(pid: number): number {
  return sumOf(readProc(`${pid}/smaps_rollup`), ['Pss_Anon', 'Pss_Shmem', 'SwapPss']) || heldKb(pid)
}

function sumOf(text: string, names: string[]): number {
  return names.reduce((sum, name) => sum + field(text, name), 0)
}

/** With no grace, in which it would go on growing. No fork escapes a signal to its whole group. */
function killAtOnce(members: ProcessEntry[], table: ProcessEntry[]): void {
  const own = new Set(members)
  const sharedGroups = new Set(table.filter(entry => !own.has(entry)).map(({ group }) => group))
  const targets = members.map(({ pid, group }) => (sharedGroups.has(group) ? pid : -group))
  for (const target of new Set(targets)) trySignal(target, 'SIGKILL')
}
