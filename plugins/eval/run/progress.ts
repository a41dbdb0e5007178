import { roundDollars } from '../../../lib/dollars.ts'
import { oneLine, plainText } from '../../../lib/terminal-text.ts'
import { counted } from '../../../lib/words.ts'
import type { Trial } from '../model.ts'
import type { PlannedTrial } from './plan.ts'

const ERASE_LINE = '\r\x1b[K'
const REDRAW_MS = 1000
/** Some CI services end a job that has been silent for minutes. */
const HEARTBEAT_MS = 60_000

/** Tells stderr how the run goes: a line for each trial, and on a terminal a last line that is kept up to date. */
export class Progress {
  readonly #planned: PlannedTrial[]
  readonly #spent: () => number
  readonly #running = new Map<PlannedTrial, number>()
  readonly #isLive = process.stderr.isTTY && process.env.TERM !== 'dumb'
  readonly #timer: NodeJS.Timeout
  readonly #compares: boolean
  #done: number

  constructor({ planned, done, spent }: { planned: PlannedTrial[]; done: number; spent(): number }) {
    this.#planned = planned
    this.#done = done
    this.#spent = spent
    this.#compares = new Set(planned.map(({ setup }) => setup)).size > 1
    this.#timer = this.#isLive
      ? setInterval(() => this.#write(''), REDRAW_MS)
      : setInterval(() => this.#say(this.#status()), HEARTBEAT_MS)
  }

  nameOf({ task, setup, repeat }: PlannedTrial): string {
    const repeats = this.#planned.at(-1)?.repeat !== 1
    return [task.id, this.#compares && `(${setup.name})`, repeats && `#${repeat}`].filter(Boolean).join(' ')
  }

  #say(text: string): void {
    this.#write(`${plainText(text)}\n`)
  }

  began(planned: PlannedTrial): void {
    this.#running.set(planned, Date.now())
    this.#write('')
  }

  ended(planned: PlannedTrial, trial: Trial | undefined): void {
    this.#running.delete(planned)
    if (!trial) return
    const { status, steps, seconds, detail = '' } = trial
    const why = status === 'provider-failure' || status === 'broken-task' ? `. ${oneLine(detail, 200)}` : ''
    const outcome = `${status.replace('-', ' ')}, ${counted(steps, 'step')}, ${Math.round(seconds)} s${why}`
    this.#say(`[${++this.#done}/${this.#planned.length}] ${this.nameOf(planned)}: ${outcome}`)
  }

  close(): void {
    clearInterval(this.#timer)
    if (this.#isLive) process.stderr.write(ERASE_LINE)
  }

  #write(lines: string): void {
    if (!this.#isLive) return void process.stderr.write(lines)
    const status = oneLine(plainText(this.#status()), (process.stderr.columns || 80) - 1)
    process.stderr.write(ERASE_LINE + lines + status)
  }

  #status(): string {
    const running = [...this.#running].map(
      ([planned, start]) => `${this.nameOf(planned)} ${Math.round((Date.now() - start) / 1000)} s`,
    )
    const spent = this.#spent() > 0 ? `, ${roundDollars(this.#spent(), 3)} spent` : ''
    const now = running.length > 0 ? ` Running: ${running.join('; ')}` : ''
    return `${this.#done} of ${this.#planned.length} done${spent}.${now}`
  }
}
