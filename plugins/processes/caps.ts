import { totalmem } from 'node:os'
import { readProc } from '../../lib/process-tree.ts'
import type { Caps } from './api.ts'

export type CapConfig = Partial<Pick<Caps, 'maxMemoryMb' | 'maxProcesses'>>

const MAX_PROCESSES = 8192
/** Of what the system allows, the part that one command may take. The rest keeps the Host alive. */
const SHARE = 0.9

/** A figure of a file in /proc that has one on each line. Zero if it is missing. */
export function field(text: string, name: string): number {
  return Number(new RegExp(`^${name}:?\\s+(\\d+)`, 'm').exec(text)?.[1] ?? 0)
}

export function threadsOnMachine(): number {
  return Number(/\/(\d+)/.exec(readProc('loadavg'))?.[1] ?? 0)
}

/** Read once, since every command asks for its caps. */
const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY)
const usersLimit = field(readProc('self/limits'), 'Max processes') || Number.POSITIVE_INFINITY

export function capsFrom(config: CapConfig): Caps {
  const maxMemoryMb = config.maxMemoryMb ?? Math.floor((SHARE * memory) / 2 ** 20)
  const maxProcesses = config.maxProcesses ?? Math.min(MAX_PROCESSES, Math.ceil(usersLimit / 2))
  // The kernel may count all the user's threads against this. It lies past the cap, which can then be named.
  const forkLimit = Math.min(threadsOnMachine() + 2 * maxProcesses, Math.floor(SHARE * usersLimit))
  return { maxMemoryMb, maxProcesses, forkLimit }
}
