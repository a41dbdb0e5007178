import { textOf } from '../../kit/content.ts'
import { addUsage, NO_USAGE } from '../../kit/usage.ts'
import type { Ending } from '../agent/api.ts'
import type { Usage } from '../models/api.ts'
import type {} from '../rewind/api.ts'
import type {} from '../sandbox/api.ts'
import type { LiveEvent, SessionEvent } from '../sessions/api.ts'
import type { DeniedCall, ResultRecord } from './api.ts'

/** Folds a run's events into what its result reports. */
export class Tally {
  text = ''
  ending: Ending = { reason: 'completed' }
  #usage: Usage = NO_USAGE
  #unreviewed: string[] = []
  #attempts: ResultRecord['attempts']
  readonly #denied: DeniedCall[] = []
  readonly #changedFiles = new Set<string>()
  readonly #openCalls = new Map<string, Record<string, unknown>>()

  get totals(): Pick<ResultRecord, 'text' | 'usage' | 'changedFiles' | 'denied' | 'unreviewed' | 'attempts'> {
    const { inputTokens, cachedTokens } = this.#usage
    const usage = { ...this.#usage, cacheHitShare: inputTokens && cachedTokens / inputTokens }
    return {
      text: this.text,
      usage,
      changedFiles: [...this.#changedFiles].sort(),
      denied: this.#denied,
      unreviewed: this.#unreviewed,
      ...(this.#attempts && { attempts: this.#attempts }),
    }
  }

  add({ type, data }: SessionEvent | LiveEvent): void {
    if (type === 'assistant') this.text = textOf(data.content) || this.text
    else if (type === 'usage') this.#usage = addUsage(this.#usage, data.usage)
    else if (type === 'files.changed') for (const path of data.paths) this.#changedFiles.add(path)
    else if (type === 'texts.unreviewed') this.#unreviewed = data.paths
    else if (type === 'attempts') this.#attempts = data.attempts
    else if (type === 'turn.end' && data.reason !== 'interrupted') this.ending = data
    else if (type === 'tool.call') this.#openCalls.set(data.id, data.arguments)
    else if (type === 'tool.result') {
      const { id, name, denied: reason } = data
      if (reason !== undefined) this.#denied.push({ id, name, arguments: this.#openCalls.get(id) ?? {}, reason })
      this.#openCalls.delete(id)
    }
  }
}
