import type { Exit } from '../../host/api.ts'
import { rootOf } from '../../lib/root-session.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import type { Goal } from '../goals/api.ts'
import type { LiveEvent, Session, SessionEvent } from '../sessions/api.ts'
import type { ResultRecord } from './api.ts'
import { emptyResult } from './outcome.ts'
import type { Printer } from './printers.ts'
import { Tally } from './tally.ts'

/** All that a run tells its caller, as it goes and at its end. */
export class Report {
  readonly tally = new Tally()
  /** Null until the session is open. */
  sessionId: string | null = null
  goal: Goal | undefined
  readonly #printers: Printer[]

  constructor(printers: Printer[]) {
    this.#printers = printers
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

  /** Takes any event that the Host stores, since children's requests are in logs of their own. */
  countChild(event: SessionEvent, session: Session): void {
    if (event.type === 'usage' && session.parent && rootOf(session).id === this.sessionId) this.tally.add(event)
  }

  /** The last output, however the run ended. */
  end(exit: Exit): ResultRecord {
    const result = { ...emptyResult(exit), sessionId: this.sessionId, ...this.tally.totals, goal: this.goal }
    for (const printer of this.#printers) printer.end(result)
    return result
  }
}
