import { textOf } from '../../lib/content.ts'
import { addUsage, NO_USAGE } from '../../lib/usage.ts'
import type { Ending } from '../agent/api.ts'
import type { Usage } from '../models/api.ts'
import type { LiveEvent, SessionEvent } from '../sessions/api.ts'
import type { DeniedCall } from './api.ts'

/** Folds a run's events into what its result reports. */
export class Tally {
  text = ''
  usage: Usage = NO_USAGE
  ending: Ending = { reason: 'completed' }
  readonly denied: DeniedCall[] = []
  readonly #openCalls = new Map<string, Record<string, unknown>>()

  add({ type, data }: SessionEvent | LiveEvent): void {
    if (type === 'assistant') this.text = textOf(data.content) || this.text
    else if (type === 'usage') this.usage = addUsage(this.usage, data.usage)
    else if (type === 'turn.end' && data.reason !== 'interrupted') this.ending = data
    else if (type === 'tool.call') this.#openCalls.set(data.id, data.arguments)
    else if (type === 'tool.result') {
      const { id, name, denied: reason } = data
      if (reason !== undefined) this.denied.push({ id, name, arguments: this.#openCalls.get(id) ?? {}, reason })
      this.#openCalls.delete(id)
    }
  }
}
