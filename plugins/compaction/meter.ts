import type { ModelRequest } from '../models/api.ts'
import type { LiveEvent, Session, SessionEvent } from '../sessions/api.ts'
import { sizeOfContent, sizeOfRequest } from './size.ts'

/** How many tokens a session's next request will have, kept up as events arrive. */
export class Meter {
  #estimate = 0
  /** How far the provider's last count was above the estimate. A lower count may come from a server that truncates. */
  #excess = 0

  constructor(session: Session, request: ModelRequest | undefined) {
    session.subscribe(event => this.#hear(event))
    if (!request) return
    this.#estimate = sizeOfRequest(request)
    let last = session.last({ type: 'usage' })
    while (last && last.data.purpose !== 'turn') last = session.last({ type: 'usage', before: last.seq })
    if (last && last.seq > (session.last({ type: 'epoch' })?.seq ?? 0)) this.#hear(last)
  }

  get used(): number {
    return this.#estimate + this.#excess
  }

  #hear({ type, data }: SessionEvent | LiveEvent): void {
    if (type === 'epoch') {
      this.#estimate = sizeOfRequest(data)
      this.#excess = 0
    } else if (type === 'usage' && data.purpose === 'turn' && !data.estimated) {
      this.#excess = Math.max(0, data.usage.inputTokens - this.#estimate)
    } else if (type === 'context') {
      this.#estimate += sizeOfContent([{ type: 'text', text: data.text }])
    } else if (type === 'user' || type === 'assistant' || (type === 'tool.result' && !data.parent)) {
      this.#estimate += sizeOfContent(data.content)
    }
  }
}
