import type { Exit, HostService } from '../../host/api.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import type { Goal } from '../goals/api.ts'
import type { LiveEvent, Session, SessionEvent } from '../sessions/api.ts'
import type { ExecConfig } from './config.ts'
import { emptyResult } from './outcome.ts'
import { activityPrinter, jsonPrinter, type Printer, textPrinter } from './printers.ts'
import { Streams } from './streams.ts'
import { Tally } from './tally.ts'

/** All that a run tells its caller, as it goes and at its end. */
export class Report {
  readonly tally = new Tally()
  /** Null until the session is open. */
  sessionId: string | null = null
  goal: Goal | undefined
  readonly #streams: Streams
  readonly #printers: Printer[]

  constructor(stdout: HostService['stdout'], config: ExecConfig) {
    this.#streams = new Streams(stdout)
    const answer = config.json ? jsonPrinter(this.#streams) : textPrinter(this.#streams, config)
    this.#printers = [answer, activityPrinter(this.#streams, config)]
  }

  begin({ id: sessionId, cwd, settings }: Session): void {
    this.sessionId = sessionId
    const { connection: provider = '', model = '', effort = null } = settings
    for (const printer of this.#printers) printer.begin({ type: 'session', sessionId, provider, model, effort, cwd })
  }

  event(event: SessionEvent | LiveEvent): void {
    this.tally.add(event)
    for (const printer of this.#printers) printer.event(event)
    const { type, data } = event
    if (type === 'notice') this.notice(data.text)
    else if (type === 'tool.result' && data.denied) this.notice(`Denied ${data.name}: ${oneLine(data.denied, 400)}`)
  }

  notice(text: string): void {
    for (const printer of this.#printers) printer.notice(text)
  }

  /** What a slash command printed stands where the model's answer would. */
  commandOutput(text: string): void {
    if (!text) return
    this.tally.text = text
    this.event({ type: 'text', data: { text: `${text}\n` } })
  }

  /** Leaves a clean line for whatever stopping has to say. */
  pause(): void {
    this.#streams.endLine()
    this.#streams.flush()
  }

  /** The last output, however the run ended. */
  end(exit: Exit): void {
    const result = { ...emptyResult(exit), sessionId: this.sessionId, ...this.tally.totals, goal: this.goal }
    for (const printer of this.#printers) printer.end(result)
    this.#streams.flush()
  }
}
