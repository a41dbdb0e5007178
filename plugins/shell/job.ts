import { endOf } from '../../lib/cut.ts'
import { messageOf } from '../../lib/errors.ts'
import { asOnTerminal, TerminalOutput } from '../../lib/terminal-output.ts'
import type { Processes } from '../processes/api.ts'
import type { Terminal, Terminals } from '../terminals/api.ts'
import { type BashRequest, type Outcome, type RunningBash, startBash, startOnTerminal } from './bash.ts'

const MAX_UNREAD = 256 * 1024
const MAX_PEEKED = 4000

/** A command that runs in the background. */
export interface RunningJob {
  /** Never rejects. */
  finished: Promise<Outcome>
  kill(): Promise<void>
  /** What it has printed since the last read, or its screen. */
  read(): string
  /** The end of its output, for the user. The model still gets all that it has not read. */
  peek(): string
  terminal?: Terminal
}

export type JobRequest = Omit<BashRequest, 'onOutput'>

export async function startPlainJob(processes: Processes, request: JobRequest): Promise<RunningJob> {
  const unread = new UnreadOutput()
  return asJob(await startBash(processes, { ...request, onOutput: text => unread.add(text) }), unread)
}

export function asJob(bash: RunningBash, unread: UnreadOutput): RunningJob {
  const finished = bash.finished.catch((error): Outcome => {
    unread.add(messageOf(error))
    return { code: 1, signal: null }
  })
  return { finished, kill: bash.kill, read: () => unread.take(), peek: () => unread.peek() }
}

export async function startTerminalJob(
  deps: { processes: Processes; terminals: Terminals },
  request: JobRequest,
): Promise<RunningJob> {
  const { terminal, finished } = await startOnTerminal(deps, request)
  return { terminal, finished, kill: terminal.kill, read: terminal.look, peek: terminal.peek }
}

/** The latest of what a job has printed since it was last read. */
export class UnreadOutput {
  readonly #terminal = new TerminalOutput()
  #text = ''
  #dropped = 0
  #latest = ''

  add(text: string): void {
    this.#latest = endOf(this.#latest + text, MAX_PEEKED)
    this.#text += this.#terminal.push(text)
    // Trimming only at twice the limit keeps the copying linear.
    if (this.#text.length > 2 * MAX_UNREAD) this.#trim()
  }

  peek(): string {
    return asOnTerminal(this.#latest)
  }

  take(): string {
    this.#text += this.#terminal.flush()
    this.#trim()
    const text = (this.#dropped > 0 ? `[${this.#dropped} earlier characters were dropped.]\n` : '') + this.#text
    this.#text = ''
    this.#dropped = 0
    return text
  }

  #trim(): void {
    const kept = endOf(this.#text, MAX_UNREAD)
    this.#dropped += this.#text.length - kept.length
    this.#text = kept
  }
}
