import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'

/** Names a set of processes. Their descendants belong to it too. */
export interface ProcessTrees {
  /** Ids of process groups that still have members. A dead group's id may be anybody's by now. */
  groups: readonly number[]
  /** An environment variable that members inherit, which gives away those that left their group and their parent. */
  variable: string
  /** The values of that variable which count. By default, any. */
  values?: ReadonlySet<string>
}

export interface ProcessEntry {
  pid: number
  parent: number
  group: number
  /** Known on Linux. */
  threads?: number
  /** Its variables, each after a NUL or a space. */
  environment: string
}

const GRACE_MS = 500
const GIVE_UP_MS = 1500
const POLL_MS = 10
const MAX_POLL_MS = 50
/** To the kernel, it then seems to hold half the machine's memory more than it does. */
const OOM_PENALTY = 500
const MAX_OOM_SCORE = 1000

/** Sends SIGTERM, and SIGKILL to what is left after a short grace. Settles when they are gone, and never rejects. */
export async function endProcessTrees(trees: ProcessTrees): Promise<void> {
  const started = performance.now()
  let members = new Set<number>()
  for (let round = 0; performance.now() - started < GIVE_UP_MS || round < 3; round++) {
    const table = listProcesses()
    members = membersOf(table ?? [], trees, members)
    // A group is signalled as one, or a shell could see its child die and begin its next command.
    const targets = table
      ?.filter(({ pid }) => members.has(pid))
      .map(({ pid, group }) => (trees.groups.includes(group) ? -group : pid))
    const isLate = performance.now() - started >= GRACE_MS
    const signal = round === 0 ? 'SIGTERM' : isLate ? 'SIGKILL' : 0
    const reached = [...new Set(targets ?? trees.groups.map(group => -group))].filter(id => trySignal(id, signal))
    if (reached.length === 0) return
    await sleep(Math.min(POLL_MS * (round + 1), MAX_POLL_MS))
  }
}

/** Whether the signal could be sent. A negative id names a process group, and signal 0 only asks. */
export function trySignal(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal)
  } catch {
    return false
  }
}

/** If the machine runs out of memory, Linux then ends this child, or one that it starts, before this process. */
export function makeExpendable(pid: number): void {
  if (process.platform !== 'linux') return
  const score = Math.min(Number(readProc('self/oom_score_adj')) + OOM_PENALTY, MAX_OOM_SCORE)
  try {
    writeFileSync(`/proc/${pid}/oom_score_adj`, String(score))
  } catch {
    // It has exited already, or runs as another user.
  }
}

/** `known` holds members seen a moment ago, whose only tie may have been a parent that has died since. */
export function membersOf(table: ProcessEntry[], trees: ProcessTrees, known: ReadonlySet<number>): Set<number> {
  const mark = new RegExp(`[\\0 ]${trees.variable}=(\\w+)`)
  const isRoot = ({ pid, group, environment }: ProcessEntry): boolean => {
    if (known.has(pid) || trees.groups.includes(group)) return true
    const value = mark.exec(environment)?.[1]
    return value !== undefined && (trees.values?.has(value) ?? true)
  }
  const members = new Set(table.filter(isRoot).map(({ pid }) => pid))
  const children = new Map(table.map(({ pid }) => [pid, [] as number[]]))
  for (const { pid, parent } of table) children.get(parent)?.push(pid)
  // Iterating a set also visits what is added meanwhile, so this reaches every generation.
  for (const member of members) {
    for (const child of children.get(member) ?? []) members.add(child)
  }
  return members
}

/** The living processes, or undefined where the system will not list them. */
export function listProcesses(): ProcessEntry[] | undefined {
  try {
    if (process.platform === 'linux') return readdirSync('/proc').flatMap(readProcEntry)
    const columns = 'pid=,ppid=,pgid=,stat=,command='
    return parsePs(execFileSync('/bin/ps', ['-axwwE', '-o', columns], { encoding: 'latin1', maxBuffer: 2 ** 28 }))
  } catch {
    return undefined
  }
}

function readProcEntry(name: string): ProcessEntry[] {
  if (!/^\d+$/.test(name)) return []
  const stat = readProc(`${name}/stat`)
  // The fields follow the program's name, which may itself hold spaces and brackets.
  const { 0: state, 1: parent, 2: group, 17: threads } = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
  if (!state || state === 'Z') return []
  const environment = `\0${readProc(`${name}/environ`)}`
  return [{ pid: Number(name), parent: Number(parent), group: Number(group), threads: Number(threads), environment }]
}

/** A file under /proc. Empty if its process has just gone, or is another user's. */
export function readProc(file: string): string {
  try {
    return readFileSync(`/proc/${file}`, 'latin1')
  } catch {
    return ''
  }
}

/** Reads macOS's `ps -E`, which prints the environment after the command. */
export function parsePs(output: string): ProcessEntry[] {
  return [...output.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]\S*(.*)$/gm)].map(([, pid, parent, group, rest = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    environment: rest,
  }))
}
