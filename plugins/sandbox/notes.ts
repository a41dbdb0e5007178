import type { HostService } from '../../host/api.ts'
import type { Actor, Session } from '../sessions/api.ts'
import type { CallResult } from '../tools/api.ts'

export const ACTOR: Actor = 'plugin:sandbox'
const MAX_WAITING = 20

/** What the sandbox has to say. The user hears it at once, and the model with its next result or request. */
export class Notes {
  readonly #host: HostService
  readonly #waiting = new WeakMap<Session, Set<string>>()

  constructor(host: HostService) {
    this.#host = host
  }

  add(session: Session | undefined, text: string): void {
    if (!session || session.closed) {
      this.#host.warn(text)
      return
    }
    const waiting = this.#waiting.get(session) ?? new Set()
    if (waiting.has(text)) return
    this.#waiting.set(session, waiting.add(text))
    session.notify({ text, actor: ACTOR })
  }

  /** As the model is to see them. Empty if there are none. */
  take(session: Session): string {
    const notes = [...(this.#waiting.get(session) ?? [])]
    this.#waiting.delete(session)
    const more =
      notes.length > MAX_WAITING ? [`There are ${notes.length - MAX_WAITING} more notes, which the user has seen.`] : []
    return [...notes.slice(0, MAX_WAITING), ...more].map(note => `[sandbox: ${note}]`).join('\n')
  }

  appendTo(result: CallResult, session: Session): CallResult {
    const [first, ...rest] = result.content
    if (first?.type !== 'text' || !this.#waiting.has(session)) return result
    return { ...result, content: [{ ...first, text: `${first.text.trimEnd()}\n${this.take(session)}` }, ...rest] }
  }
}
